// What the parts of the SYCL subject share.
#pragma once

#include "own_subject.h"
#include "sycl/tenure/queue.h"

namespace tenure::executor {

/// The model knows errors by the core's codes.
template <class Call> decltype(auto) unwrapped(const Call &call) {
  try {
    return call();
  } catch (const sycl::exception &error) {
    std::rethrow_if_nested(error);
    throw Error(error.code() == sycl::errc::invalid ? Errc::InvalidArgument : Errc::NotFound,
                error.what());
  }
}

template <class Group> sycl::event submit(const Subject::Object &queue, const Group &group) {
  return unwrapped([&] { return sycl::queue(as<sycl::queue>(queue)).submit(group); });
}

template <class Group>
Subject::Object submitAfter(const Subject::Object &queue,
                            std::span<const Subject::Object *const> after, const Group &group) {
  // The box comes first: nothing may fail once the command is submitted.
  auto event = std::make_shared<std::optional<sycl::event>>();
  *event = submit(queue, [&](sycl::handler &commands) {
    for (const Subject::Object *earlier : after)
      commands.depends_on(as<sycl::event>(*earlier));
    group(commands);
  });
  return event;
}

} // namespace tenure::executor
