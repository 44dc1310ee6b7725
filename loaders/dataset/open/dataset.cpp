#include "loaders/dataset/open/dataset.h"

#include "loaders/dataset/open/format_probe.h"
#include "loaders/dataset/open/tile_discovery.h"
#include "loaders/formats/registry/input_formats.h"
#include "loaders/io/file_system.h"

#include <fmt/format.h>

#include <map>
#include <set>

namespace cairn {
namespace {

namespace fs = std::filesystem;

bool is_local_directory(const std::string& uri) {
    std::error_code ignored_error;
    return !Url::is_url(uri) && fs::is_directory(uri, ignored_error);
}

/// Starts concurrent reads of the metadata file of each octree format in the directory at `uri`.
std::vector<FormatProbe> probe_directory(const std::string& uri, FileSystem& file_system,
                                         const std::stop_token& stop_token) {
    std::vector<FormatProbe> probes;
    for (const Format& format : get_formats()) {
        if (!format.metadata_file_name.empty()) {
            probes.emplace_back(file_system.get_file_in_directory(uri, format.metadata_file_name), file_system,
                                stop_token);
        }
    }
    return probes;
}

/// Returns false if no probe matches. If `first_failure` is unset, it receives the first failure.
bool add_first_match(std::span<const FormatProbe> probes, Dataset& dataset, std::optional<Diagnostic>& first_failure) {
    for (const FormatProbe& probe : probes) {
        try {
            if (probe.add_source(dataset)) return true;
            if (!first_failure) first_failure = make_unknown_format_diagnostic();
        } catch (const NotFoundError& error) {
            if (!first_failure) first_failure = error.get_diagnostic();
        }
    }
    return false;
}

std::string format_metadata_names() {
    std::vector<std::string_view> names;
    for (const Format& format : get_formats()) {
        if (!format.metadata_file_name.empty()) names.push_back(format.metadata_file_name);
    }
    return fmt::to_string(fmt::join(names, ", "));
}

[[noreturn]] void throw_empty_directory() {
    std::string titles;
    for (const Format& format : get_formats()) {
        const auto* voxel_opener = std::get_if<RawVoxelsOpener>(&format.open);
        if (voxel_opener != nullptr && voxel_opener->list_tiles != nullptr)
            titles += fmt::format("no {}, ", voxel_opener->directory_title);
    }
    throw_error(DiagnosticCode::unsupported, "the directory contains no point files, {}and none of {}", titles,
                format_metadata_names());
}

void add_voxel_tiles(const fs::path& directory, const Format& format, Dataset& dataset, FileSystem& file_system,
                     const std::stop_token& stop_token) {
    const auto* voxel_opener = std::get_if<RawVoxelsOpener>(&format.open);
    if (voxel_opener == nullptr || voxel_opener->list_tiles == nullptr) return;
    for (const fs::path& tile : voxel_opener->list_tiles(directory)) {
        try {
            const FormatProbe probe(file_system.get_file(tile), file_system, stop_token);
            if (!probe.matches_format(format)) throw_diagnostic(make_unknown_format_diagnostic(tile));
            probe.add_source(dataset);
        } catch (const Error& error) {
            dataset.diagnostics.push_back(error.get_diagnostic().with_source(tile.string()));
        }
    }
}

void add_local_directory(const std::string& uri, Dataset& dataset, FileSystem& file_system,
                         const std::stop_token& stop_token) {
    std::optional<Diagnostic> ignored_failure;
    if (add_first_match(probe_directory(uri, file_system, stop_token), dataset, ignored_failure)) return;
    const auto count_entries = [&] { return dataset.get_source_count() + dataset.diagnostics.size(); };
    const std::size_t initial_entry_count = count_entries();
    for (const Format& format : get_formats()) add_voxel_tiles(uri, format, dataset, file_system, stop_token);
    if (count_entries() == initial_entry_count) add_tiles(uri, dataset, file_system, stop_token);
    if (count_entries() == initial_entry_count) throw_empty_directory();
}

// HTTP does not distinguish files from directories. A URI without an extension is probably a directory, so both are
// probed concurrently.
void add_remote_source(const std::string& uri, Dataset& dataset, FileSystem& file_system,
                       const std::stop_token& stop_token) {
    const FilePtr file = file_system.get_file(uri);
    const bool is_likely_file = fs::path(file->get_path()).has_extension();
    std::vector<FormatProbe> file_probes;
    if (!file->get_path().ends_with('/')) file_probes.emplace_back(file, file_system, stop_token);
    std::vector<FormatProbe> directory_probes =
        is_likely_file ? std::vector<FormatProbe>{} : probe_directory(uri, file_system, stop_token);

    std::optional<Diagnostic> first_failure;
    if (is_likely_file && add_first_match(file_probes, dataset, first_failure)) return;
    if (is_likely_file) directory_probes = probe_directory(uri, file_system, stop_token);
    if (add_first_match(directory_probes, dataset, first_failure)) return;
    if (!is_likely_file && add_first_match(file_probes, dataset, first_failure)) return;
    Diagnostic failure = first_failure.value_or(make_unknown_format_diagnostic());
    if (!is_likely_file) failure.message += "; a directory on a server must contain one of " + format_metadata_names();
    throw_diagnostic(failure);
}

void add_demo(const std::string& uri, const SchemeOpener& opener, Dataset& dataset) {
    std::vector<std::string_view> known_uris;
    for (const Demo& demo : opener.demos) {
        if (demo.uri == uri) {
            std::visit([&](const auto open) { dataset.add_tree(open()); }, demo.open);
            return;
        }
        known_uris.push_back(demo.uri);
    }
    throw_error(DiagnosticCode::invalid_argument, "no such demo (expected {})", fmt::join(known_uris, " or "));
}

void add_source(const std::string& uri, Dataset& dataset, FileSystem& file_system, const std::stop_token& stop_token) {
    if (const SchemeOpener* opener = find_scheme_opener(uri)) {
        add_demo(uri, *opener, dataset);
    } else if (Url::is_url(uri)) {
        add_remote_source(uri, dataset, file_system, stop_token);
    } else if (is_local_directory(uri)) {
        add_local_directory(uri, dataset, file_system, stop_token);
    } else if (!FormatProbe(file_system.get_file(uri), file_system, stop_token).add_source(dataset)) {
        throw_diagnostic(make_unknown_format_diagnostic(uri));
    }
}

std::string get_short_name(const std::string& uri) {
    const fs::path path = Url::is_url(uri) ? fs::path(redact_credentials(uri)) : fs::absolute(uri).lexically_normal();
    return path.has_filename() ? path.filename() : path.parent_path().filename();
}

bool is_volume_tile(const RawFile& file) {
    return std::get<RawVoxelsOpener>(file.format->open).list_tiles != nullptr;
}

enum class LayerGrouping : std::uint8_t { separate, shared_points, shared_voxels };

/// Decides by name where possible, which saves a round trip for a remote octree.
LayerGrouping get_layer_grouping(const std::string& uri, FileSystem& file_system, const std::stop_token& stop_token) {
    if (is_demo_uri(uri) || has_metadata_extension(redact_credentials(uri))) return LayerGrouping::separate;
    try {
        const Dataset dataset = find_dataset({&uri, 1}, file_system, stop_token);
        if (dataset.files.size() == dataset.get_source_count()) return LayerGrouping::shared_points;
        const bool is_tile = !dataset.voxel_files.empty() && is_volume_tile(dataset.voxel_files.front());
        return is_tile && !is_local_directory(uri) ? LayerGrouping::shared_voxels : LayerGrouping::separate;
    } catch (const Error&) {
        return LayerGrouping::separate;
    } catch (const ServerUnavailableError&) {
        return LayerGrouping::separate;
    }
}

}  // namespace

bool Dataset::has_failed_reads() const {
    const auto has_failed = [](const RawFile& file) { return file.input->has_failed(); };
    return std::ranges::any_of(files, has_failed) || std::ranges::any_of(voxel_files, has_failed);
}

Dataset find_dataset(std::span<const std::string> uris, FileSystem& file_system, const std::stop_token& stop_token) {
    Dataset dataset;
    for (const std::string& uri : uris) {
        try {
            TaskContext{stop_token}.throw_if_cancelled();
            add_source(uri, dataset, file_system, stop_token);
        } catch (const OperationAborted&) {
            throw;
        } catch (const std::exception& error) {
            dataset.diagnostics.push_back(to_diagnostic(error).with_source(redact_credentials(uri)));
        }
    }
    if (dataset.get_source_count() == 0) throw_diagnostic(dataset.diagnostics.front());

    // Deduplicate files that are listed twice, directly or through their directory.
    std::set<std::string> unique_identities;
    const auto is_duplicate = [&](const RawFile& file) {
        return !file.input->get_identity().empty() && !unique_identities.insert(file.input->get_identity()).second;
    };
    std::erase_if(dataset.files, is_duplicate);
    std::erase_if(dataset.voxel_files, is_duplicate);
    const auto tile_count = static_cast<std::size_t>(std::ranges::count_if(dataset.voxel_files, is_volume_tile));
    if (dataset.has_voxels() && dataset.get_source_count() > 1 && tile_count != dataset.get_source_count()) {
        throw_diagnostic({DiagnosticCode::incompatible,
                          "a volume cannot be merged with other sources; specify one source at a time",
                          redact_credentials(uris.back())});
    }
    dataset.name = get_short_name(uris.front());
    if (uris.size() > 1) dataset.name += fmt::format(" and {} more", uris.size() - 1);
    return dataset;
}

std::vector<std::vector<std::string>> group_into_layers(std::span<const std::string> uris, FileSystem& file_system,
                                                        const std::stop_token& stop_token) {
    std::vector<std::vector<std::string>> layers;
    std::map<LayerGrouping, std::size_t> shared_layer_indexes;
    for (const std::string& uri : uris) {
        const LayerGrouping grouping = get_layer_grouping(uri, file_system, stop_token);
        const std::size_t layer_index = grouping == LayerGrouping::separate
                                            ? layers.size()
                                            : shared_layer_indexes.try_emplace(grouping, layers.size()).first->second;
        if (layer_index == layers.size()) layers.emplace_back();
        layers[layer_index].push_back(uri);
    }
    return layers;
}

}  // namespace cairn
