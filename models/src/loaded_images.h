#pragma once

#include "tenure/models/life.h"
#include "tenure/models/script.h"
#include "tenure/models/situation.h"

namespace tenure::model {

/// An image, from one load to its unload: a library that is loaded again has new ones.
struct LoadedImage {
  Index image = none;
  /// The step that brought it.
  Index since = none;

  friend auto operator<=>(const LoadedImage &, const LoadedImage &) = default;
};

/// An image, then the images that it imports from.
struct ImportClosure {
  std::vector<LoadedImage> inputs;
  bool complete = true;

  friend bool operator==(const ImportClosure &, const ImportClosure &) = default;
};

/// The model of the registry: which images are loaded, and what a name resolves to.
class LoadedImages {
public:
  explicit LoadedImages(const Script &script);

  void load(Index library, Index step, Situations &reached);
  /// Returns the images that went.
  std::vector<LoadedImage> unload(Index library, Situations &reached);

  Life<LibraryLife> life(Index library) const { return libraries_[library].life; }
  bool registered(LoadedImage instance) const;
  std::size_t definitions(Index symbol) const { return names_[symbol].definitions.size(); }
  /// Oldest first.
  std::span<const LoadedImage> imagesWith(Index symbol) const { return names_[symbol].definitions; }
  /// The step since which the name has had a definition without a break; `none` if it has none.
  Index since(Index symbol) const { return names_[symbol].since; }

  /// The image that a kernel or global stands for on `device`, in `library` or in any.
  std::optional<LoadedImage> select(Index symbol, Index library, std::uint8_t device,
                                    Situations &reached) const;
  ImportClosure closure(LoadedImage root) const;

  friend bool operator==(const LoadedImages &, const LoadedImages &) = default;

private:
  struct LibraryState {
    Life<LibraryLife> life;
    Index since = none;
    friend bool operator==(const LibraryState &, const LibraryState &) = default;
  };
  struct ImageState {
    Index since = none;
    std::uint32_t libraries = 0;
    friend bool operator==(const ImageState &, const ImageState &) = default;
  };
  struct Name {
    /// Oldest first.
    std::vector<LoadedImage> definitions;
    Index since = none;
    friend bool operator==(const Name &, const Name &) = default;
  };

  template <class Visit> void eachSymbol(Index image, const Visit &visit);
  std::span<const LoadedImage> broughtBy(const Name &name, Index step) const;
  std::optional<LoadedImage> exporter(LoadedImage importer, Index function) const;

  const Script *script_;
  std::vector<LibraryState> libraries_;
  std::vector<ImageState> images_;
  std::vector<Name> names_;
  /// How many of them have a definition.
  std::size_t defined_ = 0;
};

} // namespace tenure::model
