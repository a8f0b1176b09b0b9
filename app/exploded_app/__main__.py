from exploded_app.cli import main

main()
