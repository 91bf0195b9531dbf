from hearth.cli import main

main(prog_name="hearth")
