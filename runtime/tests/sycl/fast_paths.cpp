// The results of the paths that exist only for speed. Some are taken only on a GPU.
#include <sycl/sycl.hpp>

#include <cassert>
#include <cstdio>
#include <vector>

namespace {

int failures = 0;

void expect(bool holds, const char *what, size_t size) {
  if (!holds)
    std::printf("%s is wrong at size %zu\n", what, size), ++failures;
}

/// The function x -> scale * x + shift. Composing two is associative, and does not commute.
struct Affine {
  unsigned scale, shift;
  bool operator==(const Affine &other) const {
    return scale == other.scale && shift == other.shift;
  }
};
struct Then {
  Affine operator()(const Affine &first, const Affine &second) const {
    return {first.scale * second.scale, (first.shift * second.scale) + second.shift};
  }
};

Affine affineAt(size_t index) {
  return {static_cast<unsigned>((2 * index) + 3), static_cast<unsigned>(index * index)};
}

Affine composed(size_t first, size_t end) {
  Affine all{1, 0};
  while (first != end)
    all = Then()(all, affineAt(first++));
  return all;
}

void scans(sycl::queue &queue, size_t width) {
  struct Seen {
    Affine inclusive, exclusive, total, ofSubGroup;
    size_t firstOfSubGroup, subGroupSize;
  };
  Seen *const seen = sycl::malloc_shared<Seen>(width, queue);
  queue.parallel_for(sycl::nd_range<1>(width, width), [=](sycl::nd_item<1> item) {
    const size_t index = item.get_local_id(0);
    const sycl::sub_group lanes = item.get_sub_group();
    // Only the second round counts, and it must not meet the first one's local memory.
    for (size_t round = 2; round-- != 0;) {
      const Affine mine = affineAt(index + round);
      seen[index] = {sycl::inclusive_scan_over_group(item.get_group(), mine, Then()),
                     sycl::exclusive_scan_over_group(item.get_group(), mine, Affine{1, 0}, Then()),
                     sycl::reduce_over_group(item.get_group(), mine, Then()),
                     sycl::reduce_over_group(lanes, mine, Then()),
                     sycl::group_broadcast(lanes, index),
                     lanes.get_local_linear_range()};
    }
  });
  queue.wait();
  bool right = true;
  for (size_t index = 0; index < width; ++index) {
    const Seen &got = seen[index];
    right = right && got.inclusive == composed(0, index + 1) &&
            got.exclusive == composed(0, index) && got.total == composed(0, width) &&
            got.ofSubGroup == composed(got.firstOfSubGroup, got.firstOfSubGroup + got.subGroupSize);
  }
  expect(right, "a scan", width);
  sycl::free(seen, queue);
}

void reduction(sycl::queue &queue, size_t count) {
  auto *const sum = sycl::malloc_shared<size_t>(1, queue);
  queue.parallel_for(
      count,
      sycl::reduction(sum, sycl::plus<>(), sycl::property::reduction::initialize_to_identity{}),
      [](size_t index, auto &partial) { partial += index + 1; });
  queue.wait();
  expect(*sum == count * (count + 1) / 2, "a reduction", count);
  sycl::free(sum, queue);
}

/// The memory is still being cleared, slowly on a GPU, when the fill is submitted.
template <class T> void fill(sycl::queue &queue, size_t count, const T &pattern) {
  for (const auto kind : {sycl::usm::alloc::host, sycl::usm::alloc::shared}) {
    T *const memory = sycl::malloc<T>(count + 2, queue, kind);
    queue.parallel_for(count + 2, [=](size_t index) { memory[count + 1 - index] = {}; });
    queue.fill(memory + 1, pattern, count).wait();
    std::vector<T> expected(count + 2, pattern);
    expected.front() = expected.back() = {};
    expect(std::equal(expected.begin(), expected.end(), memory), "a fill", count);
    sycl::free(memory, queue);
  }
}

/// The last two uploads read what the queue has yet to write.
void uploads(sycl::queue &queue) {
  int *const memory = sycl::malloc_device<int>(4, queue);
  std::array<int, 4> host{1, 2, 0, 0}, found{};
  queue.copy(host.data(), memory, 1);
  queue.copy(&host[1], memory + 1, 1);
  queue.copy(memory, &host[2], 1);
  queue.copy(&host[2], memory + 2, 1);
  queue.fill(&host[3], 4, 1);
  queue.copy(&host[3], memory + 3, 1);
  queue.copy(memory, found.data(), 4).wait();
  expect(found == std::array{1, 2, 1, 4}, "an upload", 1);
  sycl::free(memory, queue);
}

/// The first launch fails, and its record is reused long before the wait.
void asserts(sycl::queue &queue, size_t count) {
  for (size_t launch = 0; launch < count; ++launch)
    queue.single_task([=] { assert(launch != 0); });
  size_t reports = 0;
  for (int waits = 0; waits < 2; ++waits) {
    try {
      queue.wait();
    } catch (const sycl::exception &) {
      ++reports;
    }
  }
  expect(reports == 1, "the report of an assert", count);
}

} // namespace

int main() {
  sycl::queue queue{sycl::property::queue::in_order{}};
  const bool mock = queue.get_device().get_info<sycl::info::device::vendor>() == "tenure";
  for (const size_t width : {32U, 33U, 96U, 1024U})
    scans(queue, width);
  for (const size_t count : {1U, 1000U, mock ? 3001U : 1'000'003U, mock ? 3002U : 5'000'011U})
    reduction(queue, count);
  for (const size_t count : {1U, 3U, mock ? 1001U : 3'000'001U}) {
    fill(queue, count, Affine{1, 2});
    fill(queue, count, Affine{7, 7});
    fill(queue, count, std::array<int, 5>{1, 2, 3, 4, 5});
  }
  uploads(queue);
  asserts(queue, 1100);
  return failures == 0 ? 0 : 1;
}
