format: 1
test: reads an object that has every guarded and identifying path
playbook: databricks-cluster-zone-auto
config: { aws_attributes: [{ zone_id: auto }] }
state: { id: c-1 }
response:
  cluster_id: c-1
  cluster_name: etl
  state: RUNNING
  spark_version: 15.4.x-scala2.12
  node_type_id: m5d.large
  autotermination_minutes: 60
  aws_attributes: { zone_id: auto }
  # A real cluster has the attributes of one cloud.
  gcp_attributes: {}
  custom_tags: { team: data }
  spark_conf: { spark.speculation: "true" }
  spark_env_vars: { STAGE: prod }
  init_scripts: [{ workspace: { destination: /setup.sh } }]
  workload_type: { clients: { jobs: true, notebooks: false } }
expect: { status: in_sync }
