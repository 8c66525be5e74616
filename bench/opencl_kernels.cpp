// The kernels of mock_kernels.cpp in OpenCL, for PoCL and Oclgrind (bench/kernels).
#include "kernel_timing.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <array>
#include <vector>

namespace {

const char *source = R"(
kernel void triad(global float *a, global const float *b, global const float *c) {
  size_t i = get_global_id(0);
  a[i] = b[i] + 3 * c[i];
}
kernel void product(global float *a, global const float *b, global const float *c) {
  local float left[16][16], right[16][16];
  size_t y = get_local_id(1), x = get_local_id(0), row = get_global_id(1), column = get_global_id(0);
  float sum = 0;
  for (size_t k = 0; k < 256; k += 16) {
    left[y][x] = b[row * 256 + k + x];
    right[y][x] = c[(k + y) * 256 + column];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (size_t i = 0; i < 16; ++i)
      sum += left[y][i] * right[i][x];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  a[row * 256 + column] = sum;
}
kernel void tree(global float *a, global const float *b, global const float *c) {
  local float partial[256];
  size_t own = get_local_id(0);
  partial[own] = b[get_global_id(0)];
  for (size_t width = 128; width != 0; width /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (own < width)
      partial[own] += partial[own + width];
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (own == 0)
    a[get_group_id(0)] = partial[0];
})";

void require(cl_int status) {
  if (status != CL_SUCCESS) {
    std::fprintf(stderr, "OpenCL gives the error %d\n", status);
    std::exit(1);
  }
}

} // namespace

int main(int count, char **words) {
  const Job job(count, words);
  cl_platform_id platform = nullptr;
  cl_device_id device = nullptr;
  require(clGetPlatformIDs(1, &platform, nullptr));
  require(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr));
  cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, nullptr);
  cl_program program = clCreateProgramWithSource(context, 1, &source, nullptr, nullptr);
  require(clBuildProgram(program, 1, &device, "", nullptr, nullptr));
  cl_kernel kernel = clCreateKernel(program, job.kernel.c_str(), nullptr);

  std::vector<float> values(job.count);
  fillWithSmallNumbers(values.data(), job.count);
  const std::size_t bytes = job.count * sizeof(float);
  std::array<cl_mem, 3> arrays{};
  for (cl_uint i = 0; i < arrays.size(); ++i) {
    arrays.at(i) = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, bytes, values.data(), nullptr);
    require(clSetKernelArg(kernel, i, sizeof(cl_mem), static_cast<void *>(&arrays.at(i))));
  }
  const bool isFlat = job.kernel != "product";
  const std::array<std::size_t, 2> all{isFlat ? job.count : side, job.count / side},
      group{isFlat ? 256U : 16U, 16};
  const double time = leastTime([&] {
    require(clEnqueueNDRangeKernel(queue, kernel, isFlat ? 1 : 2, nullptr, all.data(), group.data(),
                                   0, nullptr, nullptr));
    require(clFinish(queue));
  });
  require(
      clEnqueueReadBuffer(queue, arrays[0], CL_TRUE, 0, bytes, values.data(), 0, nullptr, nullptr));
  std::printf("%g 0 %.0f\n", time, checksum(values.data(), job.count));
}
