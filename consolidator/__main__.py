from consolidator.cli.main import main

main()
