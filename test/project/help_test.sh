#!/usr/bin/env bash
# `help_test.sh PROGRAM` runs every example that a --help shows, on a small image.
source "$(dirname "$0")/scratch.sh"
program=$1

serves() {
  local address
  read -r address < <(exec "$program" "$@")
  kill $! && [[ $address == http://127.0.0.1:* ]]
}

# Of two values for an option, the last counts.
warpath() {
  case $1 in
    render) "$program" "$@" --size 16x16 --spp 64 ;;
    sweep) "$program" "$@" --size 8x8 --spp 1 --time-limit 0.2 ;;
    bench | dataset | export) "$program" "$@" --size 8x8 --spp 1 ;;
    view) serves "$@" --size 8x8 --port 0 ;;
    *) "$program" "$@" ;;
  esac
}

examples() { "$program" "$@" --help | sed -n '/^Examples:/,$s/^  \(warpath .*\)/\1/p'; }

[[ $("$program" --version) =~ ^warpath\ [0-9]+\.[0-9]+\.[0-9]+\+[0-9a-f]{12}$ ]] || fail "--version"

cp "$source_folder/assets/cornell-box.gltf" model.glb
mkdir models && cp model.glb models
warpath render model.glb --seed 3 -o reference.exr
warpath render model.glb --seed 1 --reference reference.exr -o before.exr -o sky.exr
warpath render model.glb --seed 2 --reference reference.exr --aov albedo,normal -o after.exr
warpath render model.glb --shard 1/2 -o part1.exr

commands=$("$program" --help | sed -n '/^SUBCOMMANDS:/,/^Examples:/s/^  \([a-z]\+\)  .*/\1/p')
[[ $commands == render*completion ]] || fail "the commands are: $commands"
for command in $commands; do
  mapfile -t lines < <(examples "$command")
  [[ ${lines[0]:-} == "warpath $command"* ]] || fail "$command has no example"
  for line in "${lines[@]}"; do eval "$line" >/dev/null || fail "$line"; done
  firsts+=${lines[0]}$'\n'
done
[ "$(examples)"$'\n' = "$firsts" ] || fail "the program's own examples are not its commands' first"
