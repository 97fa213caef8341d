from outflank.cli.main import main

main()
