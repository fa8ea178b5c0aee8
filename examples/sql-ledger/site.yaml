# SQL-Ledger 3.2. ERP_URL is the origin, such as http://127.0.0.1:8101.
url: ${env.ERP_URL}
accounts:
  - user: ${env.ERP_USER}
    password: ${env.ERP_PASSWORD}
logged_out: {field: Password}
login:
  - navigate: /login.pl
  - fill:
      Name: ${account.user}
      Password: ${account.password}
  - click: Login
# A form travels in the page, so contexts that share the user's one login can fill forms at once.
stateless: true
