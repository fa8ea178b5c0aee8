# Tryton 6.0 through its JSON-RPC, on the database erp. ERP_URL is the origin.
url: ${env.ERP_URL}
accounts:
  - user: ${env.ERP_USER}
    password: ${env.ERP_PASSWORD}
api:
  login:
    - http: POST /erp/
      json:
        method: common.db.login
        params: ["${account.user}", {password: "${account.password}"}]
      pick: {user_id: "0", token: "1"}
  header:
    Authorization: Session ${toBase64(account.user + ":" + user_id + ":" + token)}
