#!/usr/bin/env bash
set -euo pipefail
VMMR_REQUIREMENTS="$VMMR_REQUIREMENTS $VMMR_NEURAL" bash "$VMMR_ENVS/vmmr.post-deploy.sh"
