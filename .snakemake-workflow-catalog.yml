usage:
  mandatory-flags: {}
  software-stack-deployment:
    conda: true
  report: true
