format: 1
kind: databricks/instance-pool
noun: pool
api:
  cloud: databricks
permissions:
  read: [Can Attach To]

id: "{{ state.id }}"
bundle: instance_pools
name: "{{ live.instance_pool_name }}"

read:
  get: /api/2.0/instance-pools/get
  query:
    instance_pool_id: "{{ id }}"

list:
  get: /api/2.0/instance-pools/list
  items: instance_pools
  id: "{{ it.instance_pool_id }}"

witness: [instance_pool_name]
identity:
  id: instance_pool_id
secret: ["**.basic_auth"]

# There is no `write`: the edit call takes neither disk settings nor cloud attributes.
