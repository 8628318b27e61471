// Graphs whose nodes, launched singly, would do something else.

#include <atomic>

#include "hazard.cuh"

constexpr int kLaunches = 6;

__global__ void launch_graph(cudaGraphExec_t graph, int* failures) {
  *failures += cudaGraphLaunch(graph, cudaStreamGraphFireAndForget) != cudaSuccess;
}

__global__ void relaunch(int* runs) {
  if (++*runs % 3 != 0) cudaGraphLaunch(cudaGetCurrentGraphExec(), cudaStreamGraphTailLaunch);
}

__global__ void increase_in_child(int* value) { increase<<<1, 1>>>(value, 1); }

__global__ void append_digit(int* digits, int digit) { *digits = 10 * *digits + digit; }

__global__ void disable(cudaGraphDeviceNode_t* node) {
  cudaGraphKernelNodeSetEnabled(*node, false);
}

template <int kSide>
__global__ void meet(volatile int* flags) {
  const int round = flags[kSide] + 1;
  flags[kSide] = round;
  while (flags[1 - kSide] < round) continue;
}

__global__ void report_cluster(int* size) {
#if __CUDA_ARCH__ >= 900
  *size = static_cast<int>(__clusterSizeInBlocks());
#endif
}

template <typename Body>
cudaGraph_t Capture(cudaStream_t stream, Body body) {
  cudaGraph_t graph = nullptr;
  Check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  body();
  Check(cudaStreamEndCapture(stream, &graph));
  return graph;
}

cudaGraphExec_t Instantiate(cudaGraph_t graph, unsigned flags = 0) {
  cudaGraphExec_t executable = nullptr;
  Check(cudaGraphInstantiate(&executable, graph, flags));
  return executable;
}

void Repeat(cudaGraphExec_t executable, cudaStream_t stream) {
  for (int i = 0; i < kLaunches; ++i) {
    Check(cudaGraphLaunch(executable, stream));
    Check(cudaStreamSynchronize(stream));
  }
}

cudaGraphNode_t NodeOf(cudaGraph_t graph, size_t index) {
  std::vector<cudaGraphNode_t> nodes(index + 1);
  size_t count = nodes.size();
  Check(cudaGraphGetNodes(graph, nodes.data(), &count));
  return nodes[index];
}

void Update(cudaGraphExec_t executable, cudaGraph_t graph) {
  CUgraphExecUpdateResultInfo result;
  Check(cuGraphExecUpdate(executable, graph, &result));
}

void Dawdle(cudaStream_t stream) {
  Check(cudaLaunchHostFunc(
      stream, [](void*) { std::this_thread::sleep_for(100ms); }, nullptr));
}

void KernelLaunchesGraph() {
  int* counts = Zeros(2);
  const cudaStream_t stream = NewStream();
  const cudaGraphExec_t inner =
      Instantiate(Capture(stream, [&] { increase<<<1, 1, 0, stream>>>(counts, 1); }),
                  cudaGraphInstantiateFlagDeviceLaunch);
  Check(cudaGraphUpload(inner, stream));
  Repeat(
      Instantiate(Capture(stream, [&] { launch_graph<<<1, 1, 0, stream>>>(inner, counts + 1); })),
      stream);
  Expect(ValueAt(counts, 0) == kLaunches && ValueAt(counts, 1) == 0, "inner launches");
}

void GraphLaunchesItself() {
  int* runs = Zeros();
  const cudaStream_t stream = NewStream();
  Repeat(Instantiate(Capture(stream, [&] { relaunch<<<1, 1, 0, stream>>>(runs); }),
                     cudaGraphInstantiateFlagDeviceLaunch),
         stream);
  Expect(ValueAt(runs, 0) == 3 * kLaunches, "tail launches");
}

void KernelLaunchesKernel() {
  int* sum = Zeros();
  for (int i = 0; i < kLaunches; ++i) increase_in_child<<<1, 1>>>(sum);
  Expect(ValueAt(sum, 0) == kLaunches, "child launches");
}

void DisabledNodeOutlastsUpdate() {
  int* sum = Zeros();
  const cudaStream_t stream = NewStream();
  const cudaGraph_t graph = Capture(stream, [&] {
    increase<0><<<1, 1, 0, stream>>>(sum, 1);
    increase<1><<<1, 1, 0, stream>>>(sum, 100);
  });
  const cudaGraphExec_t executable = Instantiate(graph);
  Check(cudaGraphNodeSetEnabled(executable, NodeOf(graph, 1), 0));
  Update(executable, graph);
  Repeat(executable, stream);
  Expect(ValueAt(sum, 0) == kLaunches, "disabled node");
}

template <bool kHasContext>
void UpdateFromElsewhere() {
  int* sum = Zeros();
  const cudaStream_t stream = NewStream();
  const auto adding = [&](int step) {
    return Capture(stream, [&] { increase<<<1, 1, 0, stream>>>(sum, step); });
  };
  const cudaGraphExec_t executable = Instantiate(adding(100));
  const cudaGraph_t later = adding(1);
  std::thread([&] {
    if (kHasContext) PushNewContext();
    Update(executable, later);
  }).join();
  Repeat(executable, stream);
  Expect(ValueAt(sum, 0) == kLaunches, "update");
}

void UserObjectOutlivesLaunch() {
  static std::atomic<bool> is_destroyed = false;
  static std::atomic<bool> was_alive = false;
  int* sum = Zeros();
  const cudaStream_t stream = NewStream();
  const cudaGraph_t graph = Capture(stream, [&] {
    increase<<<1, 1, 0, stream>>>(sum, 1);
    Dawdle(stream);
    Check(cudaLaunchHostFunc(
        stream, [](void*) { was_alive = !is_destroyed; }, nullptr));
  });
  cudaUserObject_t object = nullptr;
  Check(cudaUserObjectCreate(
      &object, sum, [](void*) { is_destroyed = true; }, 1, cudaUserObjectNoDestructorSync));
  Check(cudaGraphRetainUserObject(graph, object, 1, cudaGraphUserObjectMove));
  const cudaGraphExec_t executable = Instantiate(graph);
  Check(cudaGraphDestroy(graph));
  Check(cudaGraphLaunch(executable, stream));
  Check(cudaGraphExecDestroy(executable));
  Expect(ValueAt(sum, 0) == 1 && was_alive, "user object");
}

// Launches of one executable run in turn, whatever their streams.
void LaunchesKeepTheirOrder() {
  int* digits = Zeros();
  const cudaStream_t streams[] = {NewStream(), NewStream()};
  const cudaGraph_t graph = Capture(streams[0], [&] {
    append_digit<<<1, 1, 0, streams[0]>>>(digits, 1);
    Dawdle(streams[0]);
    Check(cudaMemsetAsync(digits, 0, sizeof(int), streams[0]));
  });
  const cudaGraphExec_t executable = Instantiate(graph);
  Check(cudaGraphLaunch(executable, streams[0]));
  cudaHostNodeParams at_once = {[](void*) {}, nullptr};
  Check(cudaGraphExecHostNodeSetParams(executable, NodeOf(graph, 1), &at_once));
  Check(cudaGraphNodeSetEnabled(executable, NodeOf(graph, 2), 0));
  Check(cudaGraphLaunch(executable, streams[1]));
  Expect(ValueAt(digits, 0) == 1, "order");
}

template <typename... Arguments>
void LaunchWith(cudaLaunchAttribute& attribute, int blocks, cudaStream_t stream,
                void (*kernel)(Arguments...), Arguments... arguments) {
  const cudaLaunchConfig_t config = {dim3(blocks), dim3(1), 0, stream, &attribute, 1};
  Check(cudaLaunchKernelEx(&config, kernel, arguments...));
}

void KernelDisablesNode() {
  int* sum = Zeros();
  const cudaStream_t stream = NewStream();
  cudaLaunchAttribute updatable = {cudaLaunchAttributeDeviceUpdatableKernelNode};
  updatable.val.deviceUpdatableKernelNode.deviceUpdatable = 1;
  const cudaGraphExec_t executable =
      Instantiate(Capture(stream, [&] { LaunchWith(updatable, 1, stream, increase<0>, sum, 1); }));
  Repeat(executable, stream);
  auto* node = OnDevice<cudaGraphDeviceNode_t>({updatable.val.deviceUpdatableKernelNode.devNode});
  disable<<<1, 1>>>(node);
  Check(cudaDeviceSynchronize());
  Check(cudaGraphUpload(executable, stream));
  Repeat(executable, stream);
  Expect(ValueAt(sum, 0) == kLaunches, "node disabled from the device");
}

void NodeKeepsItsCluster() {
  Require(Has(CU_DEVICE_ATTRIBUTE_CLUSTER_LAUNCH), "clusters");
  int* size = Zeros();
  const cudaStream_t stream = NewStream();
  cudaLaunchAttribute cluster = {cudaLaunchAttributeClusterDimension};
  cluster.val.clusterDim = {4, 1, 1};
  Repeat(
      Instantiate(Capture(stream, [&] { LaunchWith(cluster, 8, stream, report_cluster, size); })),
      stream);
  Expect(ValueAt(size, 0) == 4, "cluster");
}

void BranchesMeet() {
  int* values = Zeros(3);
  const cudaStream_t streams[] = {NewStream(), NewStream()};
  cudaEvent_t event = nullptr;
  Check(cudaEventCreate(&event));
  const auto order = [&](cudaStream_t first, cudaStream_t second) {
    Check(cudaEventRecord(event, first));
    Check(cudaStreamWaitEvent(second, event));
  };
  const cudaGraph_t graph = Capture(streams[0], [&] {
    increase<<<1, 1, 0, streams[0]>>>(values + 2, 1);
    order(streams[0], streams[1]);
    meet<0><<<1, 1, 0, streams[0]>>>(values);
    meet<1><<<1, 1, 0, streams[1]>>>(values);
    order(streams[1], streams[0]);
  });
  Repeat(Instantiate(graph), streams[0]);
  Expect(ValueAt(values, 1) == kLaunches, "meetings");
}

int main(int argc, char** argv) {
  return RunCase(argc, argv,
                 {{"device-launch", KernelLaunchesGraph},
                  {"tail-launch", GraphLaunchesItself},
                  {"child-kernel", KernelLaunchesKernel},
                  {"disabled-node", DisabledNodeOutlastsUpdate},
                  {"update-in-other-context", UpdateFromElsewhere<true>},
                  {"update-in-no-context", UpdateFromElsewhere<false>},
                  {"user-object", UserObjectOutlivesLaunch},
                  {"order", LaunchesKeepTheirOrder},
                  {"device-updatable", KernelDisablesNode},
                  {"cluster", NodeKeepsItsCluster},
                  {"branches-meet", BranchesMeet}});
}
