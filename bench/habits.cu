// The twins of habits.cpp, for nvcc. Each queues its work on a stream of this library's.
#include <cub/cub.cuh>

namespace {

constexpr int threads = 256, rounds = 64;
cudaStream_t streams[4];
cudaEvent_t event;
void *scratch;
size_t scratchSize = 1 << 24;

__device__ size_t globalId() { return size_t(blockIdx.x) * blockDim.x + threadIdx.x; }

__global__ void spinKernel(float *out, int turns) {
  float x = *out;
  for (int i = 0; i < turns; ++i)
    x = x * 0.999f + 1.0f;
  *out = x;
}

__global__ void fillKernel(double *to, double value) { to[globalId()] = value; }

template <class Step> __global__ void repeatKernel(float *data, Step step) {
  float x = data[globalId()];
#pragma unroll 1
  for (int i = 0; i < rounds; ++i)
    x = x * 0.5f + step(x) * 0.001f;
  data[globalId()] = x;
}

struct Broadcast {
  __device__ float operator()(float x) const {
    __shared__ float shared;
    if (threadIdx.x == 0)
      shared = x;
    __syncthreads();
    x = shared;
    __syncthreads();
    return x;
  }
};

struct GroupSum {
  __device__ float operator()(float x) const {
    __shared__ cub::BlockReduce<float, threads>::TempStorage room;
    return Broadcast()(cub::BlockReduce<float, threads>(room).Sum(x));
  }
};

struct GroupScan {
  __device__ float operator()(float x) const {
    __shared__ cub::BlockScan<float, threads, cub::BLOCK_SCAN_WARP_SCANS>::TempStorage room;
    cub::BlockScan<float, threads, cub::BLOCK_SCAN_WARP_SCANS>(room).InclusiveSum(x, x);
    __syncthreads();
    return x;
  }
};

struct SubGroupSum {
  __device__ float operator()(float x) const {
    for (int distance = 16; distance != 0; distance /= 2)
      x += __shfl_xor_sync(~0U, x, distance);
    return x;
  }
};

struct SubGroupScan {
  __device__ float operator()(float x) const {
    __shared__ cub::WarpScan<float>::TempStorage room;
    cub::WarpScan<float>(room).InclusiveSum(x, x);
    return x;
  }
};

struct Shuffle {
  __device__ float operator()(float x) const { return __shfl_xor_sync(~0U, x, 1); }
};

template <class Step> void repeat(void *data, size_t count) {
  repeatKernel<<<count / threads, threads, 0, streams[0]>>>(static_cast<float *>(data), Step());
}

template <class T> __global__ void countKernel(T *bins) {
  atomicAdd(&bins[globalId() * 7 % 4096], T(1));
}

} // namespace

#define TWIN(name) extern "C" void twin_##name(void *to, const void *from, size_t count)

TWIN(start) {
  for (cudaStream_t &stream : streams)
    cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  cudaEventCreateWithFlags(&event, cudaEventDisableTiming);
  cudaMalloc(&scratch, scratchSize);
}
TWIN(wait) {
  for (size_t stream = 0; stream <= count; ++stream)
    if (cudaStreamSynchronize(streams[stream]) != cudaSuccess || cudaGetLastError() != cudaSuccess)
      abort();
}
TWIN(record) { cudaEventRecord(event, streams[0]); }
TWIN(wait_for_event) { cudaEventSynchronize(event); }

TWIN(spin) { spinKernel<<<1, 1, 0, streams[0]>>>(static_cast<float *>(to), count); }
TWIN(spin_on_four) {
  for (int stream = 0; stream < 4; ++stream)
    spinKernel<<<1, 1, 0, streams[stream]>>>(static_cast<float *>(to) + 64 * stream, count);
}
TWIN(fill) {
  fillKernel<<<count / 8 / threads, threads, 0, streams[0]>>>(static_cast<double *>(to), 1.5);
}
TWIN(sum) {
  cub::DeviceReduce::Sum(scratch, scratchSize, static_cast<const double *>(from),
                         static_cast<double *>(to), count, streams[0]);
}
TWIN(maximum) {
  cub::DeviceReduce::Max(scratch, scratchSize, static_cast<const float *>(from),
                         static_cast<float *>(to), count, streams[0]);
}
TWIN(copy) { cudaMemcpyAsync(to, from, count, cudaMemcpyDefault, streams[0]); }
TWIN(device) { cudaMalloc(&to, count), cudaFree(to); }
TWIN(host) { cudaMallocHost(&to, count), cudaFreeHost(to); }
TWIN(shared) { cudaMallocManaged(&to, count), cudaFree(to); }
TWIN(host_task) {
  cudaLaunchHostFunc(streams[0], [](void *) {}, nullptr);
}

TWIN(reduce_over_group) { repeat<GroupSum>(to, count); }
TWIN(inclusive_scan_over_group) { repeat<GroupScan>(to, count); }
TWIN(group_broadcast) { repeat<Broadcast>(to, count); }
TWIN(reduce_over_sub_group) { repeat<SubGroupSum>(to, count); }
TWIN(inclusive_scan_over_sub_group) { repeat<SubGroupScan>(to, count); }
TWIN(permute_group_by_xor) { repeat<Shuffle>(to, count); }
TWIN(atomic_int) { countKernel<<<count / threads, threads, 0, streams[0]>>>(static_cast<int *>(to)); }
TWIN(atomic_float) {
  countKernel<<<count / threads, threads, 0, streams[0]>>>(static_cast<float *>(to));
}
