#!/usr/bin/env bash
# How the models in v1/ were made. They are frozen: a later format gets a new folder.
#   train.sh NRBM FOLDER
set -euo pipefail
nrbm=$1 folder=$2
cohort=$(mktemp --suffix=.csv)
trap 'rm "$cohort"' EXIT
python3 "$(dirname "$0")/cohort.py" >"$cohort"
train() { "$nrbm" train "$cohort" -o "$folder/$1.nrbm" --categorical ward "${@:2}"; }

outcome=(--label outcome --positive sick --ignore grade)
train classrbm --model classrbm --hidden 8 "${outcome[@]}"
train classrbm-3 --model classrbm --hidden 8 --label grade --ignore outcome
for kind in nrbm rbm nmf; do
  train "$kind" --model "$kind" --hidden 6 --ignore grade,outcome
  train "$kind-lasso" --model "$kind+lasso" --hidden 6 "${outcome[@]}"
done
train lasso --model lasso "${outcome[@]}"
