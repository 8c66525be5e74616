#pragma once

#include <cstdio>
#include <fstream>
#include <string>
#include <unistd.h>

namespace tenure::mock {

/// Writes a file that other processes may be reading: it appears whole, or not at all.
inline void writeSharedFile(const std::string &path, std::string_view bytes) {
  const std::string draft = path + "." + std::to_string(gettid());
  if (std::ofstream(draft, std::ios::binary) << bytes << std::flush)
    std::rename(draft.c_str(), path.c_str());
}

} // namespace tenure::mock
