jobs: 1000
seconds: 60
