// The SYCL subject's buffers and accessors.
#pragma once

#include "sycl/tenure/buffer.h"
#include "sycl_handles.h"

namespace tenure::executor {

class SyclBuffers final : public BufferSubject {
  using Buffer = sycl::buffer<std::uint32_t>;
  using enum sycl::access_mode;

  /// `group` is the handler, or nothing for a host accessor.
  template <class Accessor, class... Group>
  static Accessor accessorFor(const Part &part, const sycl::property_list &properties,
                              Group &...group) {
    Buffer of = as<Buffer>(part.buffer);
    return part.count == 0 ? Accessor(of, group..., properties)
                           : Accessor(of, group..., part.count, part.first, properties);
  }
  template <sycl::access_mode Mode> static auto onDevice(const Part &part, sycl::handler &group) {
    return accessorFor<sycl::accessor<std::uint32_t, 1, Mode>>(part, {}, group);
  }
  template <class Accessor> static Words wordsOf(const Accessor &accessor) {
    return {const_cast<std::uint32_t *>(&accessor[0]), accessor.size()};
  }

  template <sycl::access_mode Mode>
  static Object open(const Part &part, bool noInit, Words &words) {
    using Accessor = sycl::host_accessor<std::uint32_t, 1, Mode>;
    // The box comes first: an accessor with `no_init` has given up the old value.
    auto held = std::make_shared<std::optional<Accessor>>();
    words = wordsOf(
        held->emplace(accessorFor<Accessor>(part, noInit ? sycl::no_init : sycl::property_list())));
    return held;
  }

public:
  Object buffer(std::size_t words, Memory memory) override {
    return unwrapped([&] {
      Buffer made = memory.over == nullptr ? Buffer(sycl::range(words))
                    : memory.isConstant
                        ? Buffer(static_cast<const std::uint32_t *>(memory.over), words)
                        : Buffer(memory.over, words);
      if (memory.finalData != nullptr)
        made.set_final_data(memory.finalData);
      return box(made);
    });
  }

  Object slice(const Part &part) override {
    Buffer of = as<Buffer>(part.buffer);
    return unwrapped(
        [&] { return box(Buffer(of, part.first, part.count != 0 ? part.count : of.size())); });
  }

  Object store(const Place &place, const Part &to, std::uint32_t value, bool keeping) override {
    return submitAfter(place.queue, place.after, [&](sycl::handler &group) {
      if (keeping)
        onDevice<read_write>({to.buffer, 0, 0}, group);
      group.fill(onDevice<write>(to, group), value);
    });
  }

  Object peek(const Place &place, const Part &from, std::uint32_t *to) override {
    return submitAfter(place.queue, place.after,
                       [&](sycl::handler &group) { group.copy(onDevice<read>(from, group), to); });
  }

  Object move(const Place &place, const Part &from, const Part &to) override {
    return submitAfter(place.queue, place.after, [&](sycl::handler &group) {
      const auto source = onDevice<read>(from, group);
      group.copy(source, onDevice<write>(to, group));
    });
  }

  Object visit(const Place &place, const Part &part, bool writes,
               std::function<void(Words)> task) override {
    return submitAfter(place.queue, place.after, [&](sycl::handler &group) {
      const auto run = [&](const auto &accessor) {
        group.host_task([accessor, kept = std::move(task)] { kept(wordsOf(accessor)); });
      };
      // A device's accessor gets the host's memory in a host task, so these take both ways there.
      using Reader = sycl::accessor<std::uint32_t, 1, read, sycl::target::host_task>;
      writes ? run(onDevice<read_write>(part, group)) : run(accessorFor<Reader>(part, {}, group));
    });
  }

  Object hostAccessor(const Part &part, bool writes, bool noInit, Words &words) override {
    return unwrapped([&] {
      return writes ? open<read_write>(part, noInit, words) : open<read>(part, noInit, words);
    });
  }
};

} // namespace tenure::executor
