#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

namespace cairn {

class Scene;

/// Recently opened sources, newest first, stored in the user's preferences.
class RecentSources {
public:
    RecentSources();

    const std::vector<std::string>& get_uris() const { return uris_; }

    /// Ignores demo URIs, and URLs with credentials or a query string, which must not be stored.
    void add(const std::string& uri);

    /// Adds the source of each open layer once, unless the layer has several sources or belongs to a project.
    void add_opened_layers(const Scene& scene);
    void clear();

private:
    void save() const;

    std::vector<std::string> uris_;
    std::set<std::uint64_t> added_layer_ids_;
};

}  // namespace cairn
