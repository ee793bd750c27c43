workloads = ["adhoc", "etl", "reports", "training"]
