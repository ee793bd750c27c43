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
  # A real cluster has the attributes of one cloud, and either node types or pools.
  azure_attributes: {}
  gcp_attributes: {}
  driver_node_type_id: m5d.large
  instance_pool_id: pool-1
  driver_instance_pool_id: pool-1
  driver_node_type_flexibility: { alternate_node_type_ids: [m5.large] }
  worker_node_type_flexibility: { alternate_node_type_ids: [m5.large] }
  autoscale: { min_workers: 1, max_workers: 4 }
  num_workers: 2
  cluster_log_conf: { dbfs: { destination: "dbfs:/logs" } }
  data_security_mode: SINGLE_USER
  single_user_name: ada@example.com
  dependency_mode: DEPENDENCY_MODE_AUTO
  docker_image: { url: example/runtime }
  enable_elastic_disk: true
  enable_local_disk_encryption: false
  is_single_node: false
  kind: CLASSIC_PREVIEW
  policy_id: p-1
  remote_disk_throughput: 125
  total_initial_remote_disk_size: 100
  runtime_engine: PHOTON
  ssh_public_keys: [ssh-ed25519 AAAA]
  use_ml_runtime: false
  custom_tags: { team: data }
  spark_conf: { spark.speculation: "true" }
  spark_env_vars: { STAGE: prod }
  init_scripts: [{ workspace: { destination: /setup.sh } }]
  workload_type: { clients: { jobs: true, notebooks: false } }
expect: { status: in_sync }
