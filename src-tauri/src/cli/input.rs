//! Text from a file or from standard input.

use std::path::Path;

use mcplumb_clients::{Encoding, MAX_FILE_BYTES};
use mcplumb_findings::{Code, Problem, Result, text};
use mcplumb_system::code_page;
use tokio::io::{AsyncRead, AsyncReadExt};

/// `-` is standard input.
pub async fn read_file(path: &Path) -> Result<String> {
    if path == Path::new("-") {
        return read_stdin().await;
    }
    let file = tokio::fs::File::open(path).await.map_err(|error| Problem::io(path, &error))?;
    Ok(Encoding::decode(&read(file, path).await?)?.1)
}

pub async fn read_stdin() -> Result<String> {
    let bytes = read(tokio::io::stdin(), Path::new("stdin")).await?;
    match Encoding::decode(&bytes) {
        Ok((_, text)) => Ok(text),
        // On Windows, `echo` writes in the system's code page.
        Err(problem) => code_page::decode_exactly(&bytes).ok_or(problem),
    }
}

async fn read(source: impl AsyncRead + Unpin, name: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut limited = source.take(MAX_FILE_BYTES + 1);
    limited.read_to_end(&mut bytes).await.map_err(|error| Problem::io(name, &error))?;
    if bytes.len() as u64 > MAX_FILE_BYTES {
        let limit = MAX_FILE_BYTES >> 20;
        let message = text!(
            "The input is larger than the limit of {limit} MiB.",
            "输入超过了 {limit} MiB 的上限。"
        );
        return Err(Problem::new(Code::TooLarge, message));
    }
    Ok(bytes)
}
