// Launches on the scripted GPU from optimised code.

#include <array>
#include <thread>

#include <alloca.h>

#include "scripted_gpu/gpu.hpp"

namespace {

[[gnu::noinline]] void Launch(scripted::Kernel& kernel) {
  scripted::Arguments arguments{scripted::Buffer(), 1};
  std::array<void*, 3> pointers{&arguments.buffer, &arguments.size, &arguments.seed};
  const CUlaunchConfig config{1, 1, 1, 128, 1, 1};
  auto* const function = reinterpret_cast<CUfunction>(&kernel);
  cuLaunchKernelEx(&config, function, pointers.data(), nullptr);  // launch
}

scripted::Kernel left{"left"}, right{"right"}, beside{"beside"};
volatile int turns = 0;  // Counting after a call keeps it from becoming a jump.

}  // namespace

namespace physics {

[[gnu::always_inline]] inline void Relax(scripted::Kernel& kernel) {
  Launch(kernel);  // inlined
  turns = turns + 1;
}

// Its frame's size varies, so one place of the stack has other things at other times.
[[gnu::noinline]] void Solve(scripted::Kernel& kernel, size_t bytes) {
  static_cast<volatile char*>(alloca(bytes))[0] = 0;
  Relax(kernel);  // solve
}

}  // namespace physics

int main() {
  cuInit(0);
  for (size_t step = 0; step < 30; ++step) {
    physics::Solve(left, 16 + 64 * (step % 3));  // left
    turns = turns + 2;
    physics::Solve(right, 16 + 64 * (step % 5));  // right
    turns = turns + 3;
  }
  std::thread([] {
    Launch(beside);  // lambda
    turns = turns + 4;
  }).join();
}
