from denyut_app.cli import main

main()
