# Everything that builds, tests and lints warpath. `./run` installs it into .env/.
name: warpath
channels:
  - conda-forge
  - nodefaults
dependencies:
  # Toolchain
  - cmake=4.4.4
  - ninja=1.13.2
  - gxx_linux-64=14.4.0
  - sysroot_linux-64=2.28
  - cuda-version=13.0
  - cuda-nvcc=13.0.88
  - cuda-cudart-dev=13.0.96
  - cuda-cuobjdump=13.0.85
  - cuda-nvdisasm=13.0.85
  - cuda-nvrtc-dev=13.0.88
  - cuda-nvtx-dev=13.0.85
  # Libraries of the program
  - assimp=6.0.5
  - cli11=2.7.2
  - cpp-httplib=0.43.2
  - draco=1.5.7
  - fmt=12.2.0
  - giflib=6.1.3
  - libjpeg-turbo=3.2.0
  - libpng=1.6.59
  - libtiff=4.7.2
  - libwebp-base=1.6.0
  - meshoptimizer=1.0.1
  - nlohmann_json=3.12.0
  - openexr=3.4.15
  - tbb-devel=2023.1.0
  - xxhash=0.8.3
  - zlib=1.3.2
  - libboost-devel=1.91.0
  - libdeflate=1.25
  - libzip=1.12.1
  - openssl=3.6
  - pugixml=1.15
  - simdutf=8.2.0
  - libutf8proc=2.11.3
  - tomlplusplus=3.3.0
  # Loaded only when an option asks for them
  - openimagedenoise=2.5.1
  - openmpi=5.0.10
  # The wheel
  - python=3.12
  - pip=26
  - nanobind=2.12.0
  - scikit-build-core=1.1.1
  - patchelf=0.19.2
  # Tests and lint
  - catch2=3.16.0
  - embree=4.4.1
  - clang=22.1.5
  - clang-tools=22.1.0
  - mypy=1.20.0
  - ruff=0.16.9
  - numpy=2
