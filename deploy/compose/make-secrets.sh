#!/bin/sh
# Makes the passwords for docker-compose.yml, in one file for each container, so that none learns another's.
set -eu
cd "$(dirname "$0")"
if [ -e secrets ]; then
  echo "$PWD/secrets is there already, and was left as it is."
  exit
fi

random() { od -An -N24 -tx1 /dev/urandom | tr -d ' \n'; }

umask 077
rm -rf secrets.new
mkdir secrets.new
cd secrets.new
echo '*' >.gitignore

database=$(random)
echo "POSTGRES_PASSWORD=$database" >postgres.env
echo "GF_SECURITY_ADMIN_PASSWORD=$(random)" >grafana.env
for role in bot classifier context cpp-sdb coder delivery reviewer; do
  # NATS reads a variable as it does its settings, where a value that starts with a digit may be taken for a number.
  password=p$(random)
  echo "NATS_PASSWORD_$(echo "$role" | tr a-z- A-Z_)=$password" >>nats.env
  cat >"$role.env" <<END
NATS_URL=nats://$role:$password@nats:4222
DATABASE_URL=postgres://aea:$database@postgres:5432/aea
OTEL_SERVICE_NAME=aea-$role
END
done

cd ..
mv secrets.new secrets
echo "The password of Grafana's admin is in $PWD/secrets/grafana.env."
