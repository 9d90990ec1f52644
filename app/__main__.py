from matchlog.cli import main

main(prog_name="matchlog")
