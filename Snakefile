include: "workflow/Snakefile"


rule hapsmith:
    default_target: True
    input:
        rules.all.input,
