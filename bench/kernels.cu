// The twins of gpu.cpp's kernels, for nvcc.
constexpr unsigned tile = 16;

extern "C" __global__ void triad(float *a, const float *b, const float *c, size_t count) {
  const size_t i = size_t(blockIdx.x) * blockDim.x + threadIdx.x;
  if (i < count)
    a[i] = b[i] + 3 * c[i];
}

extern "C" __global__ void product(float *out, const float *a, const float *b, size_t size) {
  __shared__ float ofA[tile][tile], ofB[tile][tile];
  const size_t y = threadIdx.y, x = threadIdx.x;
  const size_t row = blockIdx.y * tile + y, column = blockIdx.x * tile + x;
  float sum = 0;
  for (size_t start = 0; start < size; start += tile) {
    ofA[y][x] = a[row * size + start + x];
    ofB[y][x] = b[(start + y) * size + column];
    __syncthreads();
    for (size_t k = 0; k < tile; ++k)
      sum += ofA[y][k] * ofB[k][x];
    __syncthreads();
  }
  out[row * size + column] = sum;
}
