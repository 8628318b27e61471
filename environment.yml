# Everything that builds Ridge without root or apt. scripts/in-conda installs it.
channels: [conda-forge, nodefaults]
dependencies:
  - gxx_linux-64=14
  - sysroot_linux-64=2.28  # What is built runs wherever glibc is this new.
  - cmake
  - ninja
  - pkg-config
  - patchelf
  - perl
  - nodejs=22
  - cli11
  - elfutils
  - fmt
  - libevent
  - libsqlite=3.50  # Later ones bring ICU.
  - libvulkan-headers
  - ncurses
  - nlohmann_json
  - pcre2
  - rapidjson
  - re2=2023.03.02  # Later ones bring 36 libraries of Abseil.
  - tomlplusplus
  - xxhash
  - yaml-cpp-static=0.8
  - zlib
  - zstd
  - zstd-static
  # Headers for the CUDA collector, which loads the CUPTI that the profiled program has.
  - cuda-crt-dev_linux-64
  - cuda-cupti-dev
  - cuda-profiler-api
  - cuda-cudart-dev
  - cuda-nvtx-dev
  - cuda-version>=13,<13.2  # CUPTI 13.2 crashes without a driver, so it cannot plan or be tested.
  # For the tests. Those that need more say so and skip.
  - benchmark
  - gmock
  - gtest
  - openmpi
  - python
  - pyyaml
  - rapidcheck
  - tmux
