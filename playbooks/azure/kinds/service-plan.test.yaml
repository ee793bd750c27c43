format: 1
test: reads an object that has every guarded and identifying path
playbook: azure-service-plan-zones
config: { zone_balancing_enabled: true }
state: { id: &id /subscriptions/s/resourceGroups/RG/providers/Microsoft.Web/serverfarms/plan }
response:
  id: *id
  sku: { name: P1v3, tier: PremiumV3, capacity: 2 }
  properties:
    status: Ready
    zoneRedundant: true
    elasticScaleEnabled: false
    maximumElasticWorkerCount: 1
    perSiteScaling: false
    reserved: true
expect: { status: in_sync }
