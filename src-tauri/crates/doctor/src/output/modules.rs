//! Node's imports, and the compiled parts of any server.

use mcplumb_findings::{Code, text};

use super::{Cause, Output};
use crate::{FormField, NextStep};

pub(super) fn missing_node_package(output: &Output) -> Option<Cause> {
    let line = output.line_with(&["cannot find module", "cannot find package"])?;
    let name = line.part(pattern!(r#"Cannot find (?:module|package) ['"]([^'"]+)"#))?;
    let is_a_file = name.starts_with(['/', '.']) || name.contains(":\\");
    let message = if is_a_file {
        text!("Node cannot find the file {name}.", "Node 找不到文件 {name}。")
    } else {
        text!(
            "The package {name}, which the server imports, is not installed.",
            "服务器导入的包 {name} 没有安装。"
        )
    };
    let project = output.project().filter(|project| project.has_package_json);
    let fix = match project {
        Some(project) => {
            let folder = project.folder.display();
            if is_a_file && project.has_build_script {
                text!(
                    "In {folder}, run: npm install && npm run build",
                    "请在 {folder} 中运行：npm install && npm run build"
                )
            } else {
                text!("In {folder}, run: npm install", "请在 {folder} 中运行：npm install")
            }
        }
        None if is_a_file => text!(
            "Check the path. If it is the output of a build, run npm install and npm run build in \
             the server's folder.",
            "请检查路径。如果它是构建产物，请在服务器目录中运行 npm install 和 npm run build。"
        ),
        None => text!(
            "In the server's folder, run: npm install {}",
            "请在服务器目录中运行：npm install {}",
            package_of(name)
        ),
    };
    Some(Cause::new(Code::MissingModule, line, message, fix).next_step(output.step_to(name)))
}

/// `@scope/name` of `@scope/name/server/index.js`.
fn package_of(import: &str) -> String {
    let parts = if import.starts_with('@') { 2 } else { 1 };
    import.split('/').take(parts).collect::<Vec<_>>().join("/")
}

pub(super) fn wrong_node_package(output: &Output) -> Option<Cause> {
    let of_zod =
        ["._parse is not a function", "(reading '_zod')", "subpath './v3'", "subpath './v4"];
    if let Some(line) = output.line_with(&of_zod) {
        let message = text!(
            "The installed version of zod does not fit the server or its SDK: {}",
            "已安装的 zod 版本与服务器或它的 SDK 不匹配：{}",
            line.shown()
        );
        let fix = text!(
            "Update the server and its SDK, or pin zod to the version that they were written for. \
             Under npx, delete its cache in ~/.npm/_npx.",
            "请更新服务器及其 SDK，或把 zod 固定为它们所适配的版本。使用 npx 时，请删除 ~/.npm/_npx 中的缓存。"
        );
        return Some(Cause::new(Code::DependencyConflict, line, message, fix));
    }
    let line = output.line_with(&[
        "does not provide an export named",
        "is not defined by \"exports\"",
        "syntaxerror: named export",
        "could not resolve dependency",
        "unable to resolve dependency tree",
    ])?;
    let message = text!(
        "A package that the server imports is installed in a version that does not fit it: {}",
        "服务器导入的某个包的版本与它不匹配：{}",
        line.shown()
    );
    let fix = text!(
        "Use another release of the server (NAME@latest, or the last that worked). In a project \
         of your own, run npm ci.",
        "请改用服务器的其他版本（名称@latest，或上一个可用的版本）。如果是你自己的项目，请运行 npm ci。"
    );
    Some(Cause::new(Code::DependencyConflict, line, message, fix))
}

pub(super) fn other_node_abi(output: &Output) -> Option<Cause> {
    let line = output.line_with(&["node_module_version"])?;
    let message = text!(
        "A native module of the server was compiled for another version of Node than the one that \
         runs it.",
        "服务器的某个原生模块是为另一个 Node 版本编译的，与实际运行它的版本不同。"
    );
    // The module may belong to another installation than the script does.
    let of_module = output.part(pattern!(r"The module '([^']+)[/\\]node_modules[/\\]"));
    let of_script = output.project().map(|project| project.folder.display().to_string());
    let fix = match (super::installers::npx_folder(output), of_module.or(of_script.as_deref())) {
        (Some(folder), _) => text!(
            "Delete {folder}, so that npx installs it again for this Node.",
            "请删除 {folder}，让 npx 为当前的 Node 重新安装。"
        ),
        (None, Some(folder)) => text!(
            "Run it on the Node that installed it, or run npm rebuild in {folder} with this one.",
            "请改用安装它时的 Node 运行，或用当前的 Node 在 {folder} 中运行 npm rebuild。"
        ),
        (None, None) => text!(
            "Run it on the Node that installed it, or run npm rebuild with this one.",
            "请改用安装它时的 Node 运行，或用当前的 Node 运行 npm rebuild。"
        ),
    };
    let cause = Cause::new(Code::NativeModule, line, message, fix);
    Some(super::runtime::on_other_nodes(output, cause))
}

pub(super) fn native_part(output: &Output) -> Option<Cause> {
    let of_other_processor = [
        "incompatible architecture",
        "wrong elf class",
        "invalid elf header",
        "bad cpu type",
        "exec format error",
        "not a valid win32 application",
        "for another platform",
        "ebadplatform",
        "doesn't have a source distribution or wheel for the current platform",
    ];
    if let Some(line) = output.line_with(&of_other_processor) {
        let message = text!(
            "The server, or a compiled part of it, is built for another processor or system.",
            "服务器或它的某个编译组件是为另一种处理器或系统构建的。"
        );
        let fix = text!(
            "Install it again on this machine, in the build for this processor (arm64 or x86-64).",
            "请在本机重新安装与处理器（arm64 或 x86-64）匹配的版本。"
        );
        let step = NextStep::Edit(FormField::Command);
        return Some(Cause::new(Code::NativeModule, line, message, fix).next_step(step));
    }
    if let Some(line) = output.line_with(&["version `glibc", "version 'glibc"]) {
        let message = text!(
            "The server is built for a newer C library (glibc) than this system has.",
            "服务器需要的 C 运行库（glibc）比本系统的更新。"
        );
        let fix = text!(
            "Use a musl build or its Docker image, or build it on this machine.",
            "请改用 musl 版本或它的 Docker 镜像，或在本机构建。"
        );
        return Some(Cause::new(Code::NativeModule, line, message, fix));
    }
    let no_library = ["cannot open shared object", "library not loaded", "dll load failed"];
    if let Some(line) = output.line_with(&no_library) {
        let message = text!(
            "A system library that the server needs is missing: {}",
            "缺少服务器所需的系统库：{}",
            line.shown()
        );
        let fix = text!(
            "Install that library with the system's package manager. On Windows it is often the \
             Visual C++ Redistributable.",
            "请用系统的包管理器安装该库。在 Windows 上通常是 Visual C++ 运行库。"
        );
        return Some(Cause::new(Code::NativeModule, line, message, fix));
    }
    let line = output.line_with(&[
        "could not locate the bindings file",
        "cannot find native binding",
        "gyp err!",
        "failed to build `",
        "failed building wheel",
        "microsoft visual c++ 14",
    ])?;
    let message = text!(
        "A native part of the server has no ready build for this runtime, and was not compiled.",
        "服务器的某个原生组件没有适用于当前运行时的预编译版本，也未能编译成功。"
    );
    let fix = text!(
        "Install it again on a long-term release of Node or an earlier Python, with install \
         scripts allowed. Or install a C++ compiler.",
        "请改用长期支持版 Node 或较早的 Python 重新安装，并允许安装脚本运行；或安装 C++ 编译器。"
    );
    let cause = Cause::new(Code::NativeModule, line, message, fix);
    Some(super::python::on_earlier_python(output, cause))
}
