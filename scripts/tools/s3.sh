#!/bin/bash
# Installs MinIO, the S3 server of the tests, into s3/, and openssl, which makes their certificates.
set -euo pipefail
# shellcheck source=scripts/lib.sh
. "$(dirname "$(readlink -f "$0")")/../lib.sh"

apt_install openssl
conda_install s3 minio-server
