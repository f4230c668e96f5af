#!/bin/sh
# Makes the token and passwords for docker-compose.yml, in one file for each container, so that none learns another's.
set -eu
cd "$(dirname "$0")"
if [ -e secrets ]; then
  echo "$PWD/secrets is there already, and was left as it is."
  exit
fi

random() { od -An -N24 -tx1 /dev/urandom | tr -d ' \n'; }

# The folder keeps other accounts out. The files must be readable by the containers' users.
umask 022
rm -rf secrets.new
mkdir -m 700 secrets.new
cd secrets.new
echo '*' >.gitignore

token=$(random)
database=$(random)
echo "$token" >token
echo "POSTGRES_PASSWORD=$database" >postgres.env
echo "GF_SECURITY_ADMIN_PASSWORD=$(random)" >grafana.env
for role in bot classifier context cpp-sdb coder delivery reviewer; do
  # NATS reads a variable as it does its settings, where a value that starts with a digit may be taken for a number.
  password=p$(random)
  echo "NATS_PASSWORD_$(echo "$role" | tr a-z- A-Z_)=$password" >>nats.env
  cat >"$role.env" <<END
AEA_TOKEN=$token
NATS_URL=nats://$role:$password@nats:4222
DATABASE_URL=postgres://aea:$database@postgres:5432/aea
OTEL_SERVICE_NAME=aea-$role
END
done

cd ..
mv secrets.new secrets
echo "The dashboard's token is in $PWD/secrets/token, and the password of Grafana's admin in grafana.env beside it."
