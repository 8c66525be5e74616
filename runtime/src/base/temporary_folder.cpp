#include "tenure/temporary_folder.h"

#include "base/text.h"

#include <cstdlib>
#include <cstring>
#include <fcntl.h>
#include <filesystem>
#include <unistd.h>

namespace tenure {

TemporaryFolder::TemporaryFolder(std::string parent) {
  const char *variable = std::getenv("TMPDIR");
  if (parent.empty())
    parent = variable != nullptr && *variable != '\0' ? variable : "/tmp";
  std::error_code error;
  location_ = std::filesystem::absolute(parent + "/tenure-XXXXXX", error);
  if (mkdtemp(location_.data()) == nullptr)
    fail(Errc::OutOfResources, "cannot make a temporary folder in ", parent, ": ",
         std::strerror(errno));
  path_ = location_;
  if (location_.find('%') == std::string::npos)
    return;
  const std::filesystem::path process = std::filesystem::canonical("/proc/self", error);
  descriptor_ = open(location_.c_str(), O_DIRECTORY | O_CLOEXEC);
  if (!error && descriptor_ >= 0)
    path_ = concat(process.string(), "/fd/", descriptor_);
}

TemporaryFolder::~TemporaryFolder() {
  if (descriptor_ >= 0)
    close(descriptor_);
  std::error_code ignored;
  std::filesystem::remove_all(location_, ignored);
}

} // namespace tenure
