format: 1
kind: azure/site-config
noun: app
api:
  cloud: azure
  version: "2023-12-01"
  limits:
    - { calls: reads, rate: 25, burst: 250 }
    - { calls: writes, rate: 10, burst: 200 }
permissions:
  # Those under slots are needed only for a slot.
  read: [Microsoft.Web/sites/config/read, Microsoft.Web/sites/slots/config/read]
  write: [Microsoft.Web/sites/config/write, Microsoft.Web/sites/slots/config/write]

# The id of a web app, a function app or a slot. It keeps state's spelling, since a write may record
# the case that it was given.
id: "{{ state.id }}"
name: "{{ live.name }}"

# There is no list: that of sites does not give their whole config.
read:
  get: "{{ id }}/config/web"

witness: [name, resource_group_name]

secret:
  - properties.appCommandLine
  - properties.appSettings
  - properties.azureStorageAccounts
  - properties.connectionStrings
  - properties.machineKey
  - properties.publishingPassword

guard: [properties]

rules:
  - then: restart
    reason: A change to its config can restart the app.
  - when: touches("properties.alwaysOn") and after | at("properties.alwaysOn") != true
    then: traffic
    reason: The app is unloaded when idle, which stops its background work and slows the next request.

write:
  # Never a PUT: a read omits settings and connection strings.
  - patch: "{{ id }}/config/web"
    covers: [properties]
    # Azure is reported to take a missing `alwaysOn` for false, so a true one is always sent.
    body: >-
      {{ patch | merge({'properties': {'alwaysOn': true}})
      if after | at('properties.alwaysOn') == true else patch }}
