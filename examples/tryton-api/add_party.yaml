description: Add a customer or supplier.
publish: true
key: [name]
input:
  name: {type: string, required: true}
steps:
  - commit: {http: POST /erp/}
    json:
      id: 1
      method: model.party.party.create
      params: [[{name: "${name}"}], {}]
    error: error.0
lookup:
  - call: find_party
    with:
      name: ${name}
