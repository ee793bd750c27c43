format: 1
kind: databricks/warehouse
noun: warehouse
api:
  cloud: databricks
permissions:
  read: [Can View]
  write: [Can Manage]

id: "{{ state.id }}"
bundle: sql_warehouses
name: "{{ live.name }}"
status: "{{ live.state }}"
trouble: "{{ live | at('health.summary') }}"

read:
  get: /api/2.0/sql/warehouses/{{ id }}

list:
  get: /api/2.0/sql/warehouses
  items: warehouses
  id: "{{ it.id }}"

identity:
  id: id

readonly:
  - id
  - state
  - health
  - creator_name
  - customer_version_label
  - jdbc_url
  - odbc_params
  - num_clusters
  - num_active_sessions
# The edit sends every setting, so every setting is checked afterwards.
guard: ["*"]

busy: live.state in ["STARTING", "STOPPING"]

rules:
  - when: live.state in ["DELETING", "DELETED"]
    then: blocked
    reason: The warehouse has been deleted.
  # The SDKs wait for RUNNING after any edit, and the Databricks CLI counts on an edit to start it.
  - when: live.state == "STOPPED"
    then: held
    reason: An edit may start a stopped warehouse. Run again while it is running.
  - when: live.state == "RUNNING"
    then: restart
    reason: The warehouse may restart.

write:
  # Several settings have a default that could replace an omitted value, so all are sent.
  - post: /api/2.0/sql/warehouses/{{ id }}/edit
    body: "{{ after }}"
