#!/bin/sh
# Size an amplifier with ngspice, from a netlist and a problem file alone.
set -eu
amplifier="$(dirname "$0")/amplifier"
emodm check "$amplifier/amp.yaml"
emodm solve "$amplifier/amp.yaml" runs/amplifier --jobs 2
emodm pick runs/amplifier --minimize power --where 'gain >= 25'
