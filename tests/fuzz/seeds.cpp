#include "loaders/formats/voxels/cvox/cvox_codec.h"
#include "loaders/io/codec/compression.h"
#include "support/project_fixture.h"
#include "writers/las_writer.h"
#include "writers/sample_files.h"
#include "writers/tree_writers.h"

namespace cairn::test {
namespace {

constexpr std::size_t corrupt_inputs_per_target = 400;

class SeedWriter {
public:
    explicit SeedWriter(Path root) : root_(std::move(root)) {}

    Path get_data_directory(const std::string& name) const { return root_ / name / "data"; }

    /// `entry_file` is the file to open, and `fuzzed_file` the one that each input replaces. See targets.cpp for the
    /// values of `kind`.
    void add_target(const std::string& name, const std::string& kind, const std::vector<std::string>& seeds,
                    const std::string& entry_file = "file", const std::string& fuzzed_file = "file") const {
        create_directories(get_data_directory(name));
        write_file(root_ / name / "target", fmt::format("{} {} {}\n", kind, entry_file, fuzzed_file));
        for (std::size_t seed_number = 0; const std::string& seed : seeds) {
            write_file(root_ / name / "corpus" / fmt::format("seed-{}", ++seed_number), seed);
            for (std::size_t copy_number = 0;
                 const std::string& corrupt_input : make_corrupt_copies(seed, corrupt_inputs_per_target / seeds.size()))
                write_file(root_ / name / "corrupt" / fmt::format("{}-{}", seed_number, ++copy_number), corrupt_input);
        }
    }

    /// Adds a target that fuzzes one file of the dataset created by `write_dataset`.
    void add_dataset_target(const std::string& name, const std::function<Path(const Path&)>& write_dataset,
                            const std::string& fuzzed_file) const {
        const std::string entry_file = write_dataset(get_data_directory(name)).filename();
        add_target(name, "file",
                   {read_file(get_data_directory(name) / (fuzzed_file.empty() ? entry_file : fuzzed_file))}, entry_file,
                   fuzzed_file.empty() ? entry_file : fuzzed_file);
    }

private:
    Path root_;
};

void add_octree_targets(const SeedWriter& seed_writer) {
    const ReferenceOctree tree(make_hills({}, 60), 2);
    const auto write_potree1_dataset = [&](const Path& output_directory) {
        return write_potree1(tree, output_directory);
    };
    const auto write_potree2_dataset = [&](const Path& output_directory) {
        return write_potree2(tree, output_directory);
    };
    const auto write_brotli_dataset = [&](const Path& output_directory) {
        return write_potree2(tree, output_directory, true);
    };
    const auto write_ept_dataset = [&](const Path& output_directory) {
        return write_ept(tree, output_directory, "zstandard");
    };
    seed_writer.add_dataset_target("potree1-metadata", write_potree1_dataset, "");
    seed_writer.add_dataset_target("potree1-hierarchy", write_potree1_dataset, "data/r/r.hrc");
    seed_writer.add_dataset_target(
        "potree1-version-1.3", [&](const Path& output_directory) { return write_potree1(tree, output_directory, 3); },
        "");
    seed_writer.add_dataset_target("potree2-metadata", write_brotli_dataset, "");
    seed_writer.add_dataset_target("potree2-hierarchy", write_potree2_dataset, "hierarchy.bin");
    seed_writer.add_dataset_target("potree2-nodes", write_brotli_dataset, "octree.bin");
    seed_writer.add_dataset_target("ept-metadata", write_ept_dataset, "");
    seed_writer.add_dataset_target("ept-hierarchy", write_ept_dataset, "ept-hierarchy/0-0-0-0.json");
    seed_writer.add_dataset_target(
        "ept-node", [&](const Path& output_directory) { return write_ept(tree, output_directory, "laszip"); },
        "ept-data/0-0-0-0.laz");
    seed_writer.add_dataset_target(
        "copc", [&](const Path& output_directory) { return write_copc(tree, output_directory); }, "");
}

std::string decompress_to_string(const Bytes& compressed_bytes) {
    return std::string(decompress_zstd(compressed_bytes, max_payload_bytes).as_text());
}

void add_cvox_targets(const SeedWriter& seed_writer, const Path& source, const std::string& suffix) {
    const Path path = source.string() + ".cvox";
    run_cairn({"convert", source, "-o", path});
    const Bytes file = Bytes::adopt(read_file(path));
    const auto header = file.at<cvox::Header>(0);
    const Bytes page = file.slice_tail(header.description_offset + header.description_size);
    const ByteRange root_range = cvox::decode_page(page, 24).back().range;
    for (const auto& [kind, compressed_bytes] :
         {std::pair{"cvox-description", file.slice(header.description_offset, header.description_size)},
          {"cvox-page", page},
          {"cvox-brick", file.slice(root_range.offset, root_range.size)}}) {
        write_file(seed_writer.get_data_directory(kind + suffix) / "file", file.as_text());
        seed_writer.add_target(kind + suffix, kind, {decompress_to_string(compressed_bytes)});
    }
    seed_writer.add_target("cvox" + suffix, "file", {std::string(file.as_text())});
}

void add_text_targets(const SeedWriter& seed_writer) {
    seed_writer.add_target(
        "project", "project",
        {R"({"format": "Cairn project", "version": 1, "layers": [{"sources": ["a.las"], "voxel_size": 1}],
        "camera": {"target": [1, 2, 3], "distance": 5, "yaw": 10, "pitch": -30}, "size": [640, 480],
        "settings": {"budget": 1e6, "color-range": "1..2", "background": "#102030", "ortho": true},
        "clip": {"box": {"min": [0, 0, 0], "max": [1, 1, 1], "turn": 5}, "heights": [null, 4], "polygon": [[0, 0, 1], [1, 0, 1], [0, 1, 1]]},
        "classes": [2, 6], "ranges": [{"attribute": "intensity", "range": [1, null]}],
        "views": [{"name": "a", "camera": {"target": [1, 2, 3], "distance": 5, "yaw": 0, "pitch": 0}}],
        "measurements": [{"kind": "volume", "points": [[0, 0, 0], [1, 0, 0], [0, 1, 0]], "base_height": 1}],
        "profile": {"line": [[0, 0], [5, 5]], "width": 1}})"});
    seed_writer.add_target(
        "option", "option",
        {"b0,0,0,1,1,1", "c2,6,64..70", "nx,y,z,-,intensity", "p0,0,5,5", "wintensity=1..9", "02.5M", "1#102030"});
    seed_writer.add_target(
        "http", "http", {"https://user:password@example.org:8/a b/cloud.js?sig=1#x\n../data/r.bin", "bytes 0-15/1000"});
}

void write_seeds(const Path& root) {
    const SeedWriter seed_writer(root);
    const TemporaryDirectory temporary_directory;
    std::map<std::string, std::vector<std::string>> files = make_sample_files();
    seed_writer.add_target("e57", "e57", files.extract("e57").mapped());
    for (const auto& [name, valid_files] : files) seed_writer.add_target(name, "file", valid_files);
    const auto extract_nbt = [](const std::string& schem) {
        return std::string(decompress_zlib(Bytes::adopt(schem), max_payload_bytes).as_text());
    };
    seed_writer.add_target("nbt", "gzip", {extract_nbt(files["schem"][0]), extract_nbt(files["schem"][1])});
    add_octree_targets(seed_writer);

    const Path surface_path = write_vdb(temporary_directory / "surface.vdb", {make_level_set_sphere(2)});
    seed_writer.add_target("vdb", "file",
                           {read_file(surface_path), read_file(write_vdb(temporary_directory / "fog.vdb",
                                                                         {make_fog_sphere(2)}, VdbCompression::none))});
    add_cvox_targets(seed_writer, write_file(temporary_directory / "a.vox", files["vox"].front()), "");
    add_cvox_targets(seed_writer, surface_path, "-surface");

    const Path las_path = write_file(temporary_directory / "a.las", make_las_file(make_hills({}, 20'000)));
    run_cairn({"render", las_path, "--memory", "1M", "--cache-dir", temporary_directory / "cache", "-o",
               temporary_directory / "a.png"});
    const std::string index_bytes = read_file(*std::filesystem::directory_iterator(temporary_directory / "cache"));
    seed_writer.add_target("index", "index", {index_bytes.substr(index_bytes.size() - 8000)});
    add_text_targets(seed_writer);
}

}  // namespace

}  // namespace cairn::test

/// Usage: cairn_seeds OUTPUT_DIRECTORY. Writes one subdirectory per fuzz target.
int main(int argc, char** argv) try {
    if (argc != 2) throw std::invalid_argument("usage: cairn_seeds OUTPUT_DIRECTORY");
    cairn::test::write_seeds(argv[1]);
} catch (const std::exception& error) {
    std::fprintf(stderr, "cairn_seeds: %s\n", error.what());
    return 1;
}
