#!/bin/sh
# Spark's discovery script: prints the NVIDIA cards that this process may use.
set -eu
cards=${CUDA_VISIBLE_DEVICES-$(nvidia-smi --query-gpu=index --format=csv,noheader)}
addresses=
for card in $(echo "$cards" | tr , ' '); do
    addresses="$addresses${addresses:+, }\"$card\""
done
echo "{\"name\": \"gpu\", \"addresses\": [$addresses]}"
