format: 1
id: databricks-warehouse-auto-stop-zero
title: A SQL warehouse that should never stop still stops
about: >-
  The provider drops `auto_stop_mins = 0` from its requests. The warehouse stops when it is idle,
  and the next query waits for it to start.
references:
  - https://github.com/databricks/terraform-provider-databricks/issues/3695
  - https://github.com/databricks/terraform-provider-databricks/issues/4131
provider:
  source: databricks/databricks
  affected: "<1.60.0"
# Such an apply omits the 0. Whether the API then keeps it is unconfirmed, so assume not.
lasts:
  undone_by: the next terraform apply that changes the warehouse
  versions: "< 1.60.0"
checked:
  date: 2026-12-25
  against: WarehousesAPI.edit in the Databricks SDK for Python 0.178.0

resource: databricks_sql_endpoint
kind: databricks/warehouse

fields:
  - config: auto_stop_mins
    type: number
    when: want == 0

rules:
  - then: cost
    reason: The warehouse runs, and is billed, until someone stops it.
