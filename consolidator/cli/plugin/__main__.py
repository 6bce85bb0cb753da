from consolidator.cli.plugin.main import main

main()
