# Pushing a tag such as v0.1.0 publishes that version: the files of scripts/release on the release
# page, and the image and the chart on ghcr.io.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  test:
    uses: ./.github/workflows/test.yml

  build:
    # The binary needs at least the glibc of the machine that builds it, so these are old on purpose.
    strategy:
      matrix:
        runner: [ubuntu-22.04, ubuntu-22.04-arm]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
      - run: rustup default 1.100
      - run: scripts/release --verify --image "ghcr.io/${GITHUB_REPOSITORY,,}"
      - name: Check that the tag names this version
        run: test -f "dist/wasmit-${GITHUB_REF_NAME#v}.tgz"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.runner }}
          path: dist

  publish:
    needs: [test, build]
    runs-on: ubuntu-22.04
    permissions:
      contents: write
      packages: write
    env:
      GH_TOKEN: ${{ github.token }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
      - run: scripts/install-tools >>"$GITHUB_PATH"
      - uses: actions/download-artifact@v4
        with:
          path: built
      - name: Join the architectures' files
        run: |
          mkdir dist
          for folder in built/*; do cp "$folder"/wasmit* dist; done
          (cd dist && sha256sum wasmit* >SHA256SUMS)
      - name: Push the image and the chart
        run: |
          version=${GITHUB_REF_NAME#v} image=ghcr.io/${GITHUB_REPOSITORY,,}
          crane auth login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$GH_TOKEN"
          manifests=()
          for file in dist/wasmit-image-*.tar; do
            layout=$(mktemp -d)
            tar --extract --file "$file" --directory "$layout"
            tag=$(basename "${file#dist/wasmit-image-}" .tar)
            manifests+=(--manifest "$(crane push "$layout" "$image:$tag")")
          done
          crane index append "${manifests[@]}" --tag "$image:$version"
          helm push "dist/wasmit-$version.tgz" "oci://$image/charts"
      - name: Make the release page
        run: gh release create "$GITHUB_REF_NAME" dist/* --verify-tag --notes-file CHANGELOG.md
