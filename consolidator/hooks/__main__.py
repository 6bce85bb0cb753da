from consolidator.hooks.main import main

main()
