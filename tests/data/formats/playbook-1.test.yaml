# Frozen, like the playbook beside it.
format: 1
test: sends the whole block to a stopped cluster
playbook: frozen-zone
config: { aws_attributes: [{ zone_id: auto }] }
state: { id: c-1 }
read: { get: /api/2.1/clusters/get, query: { cluster_id: c-1 } }
response:
  cluster_name: etl
  state: TERMINATED
  aws_attributes: { zone_id: us-east-1a, availability: SPOT }
expect:
  status: repair
  changes: [{ path: aws_attributes.zone_id, live: us-east-1a, wanted: auto }]
writes:
  - post: /api/2.1/clusters/update
    body:
      cluster_id: c-1
      update_mask: aws_attributes
      cluster: { aws_attributes: { zone_id: auto, availability: SPOT } }
    then: { aws_attributes: { zone_id: auto } }
