from pyid3.cli import main

main(prog_name="pyid3")
