"""Wires consolidator into the clients, and checks the wiring."""
