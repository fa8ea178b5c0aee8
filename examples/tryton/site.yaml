# Tryton 6.0 with its web client. ERP_URL is the origin, such as http://127.0.0.1:8102.
url: ${env.ERP_URL}
accounts:
  - user: ${env.ERP_USER}
    password: ${env.ERP_PASSWORD}
logged_out: {field: User name}
login:
  - navigate: /
  - fill:
      User name: ${account.user}
  - click: Login
  - fill:
      Password for ${account.user}: ${account.password}
  - click: OK
# The client keeps its session in the browser's storage, and a user may have several.
separate_logins: true
format: {date: mm/dd/yyyy, number: "1,000.00"}
