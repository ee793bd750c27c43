workloads = ["adhoc", "sandbox"]
