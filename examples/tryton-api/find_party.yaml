description: Find the customers and suppliers of exactly this name.
publish: true
read_only: true
input:
  name: {type: string, required: true, example: Acme}
steps:
  - http: POST /erp/
    json:
      id: 1
      method: model.party.party.search_read
      params: [[[name, "=", "${name}"]], 0, null, null, [name, code], {}]
    error: error.0
    pick:
      parties:
        path: result
        columns: {name: name, code: {path: code, type: string}}
