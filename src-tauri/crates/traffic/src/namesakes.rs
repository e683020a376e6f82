//! Tells apart servers of one name, in as few words as do that.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use mcplumb_findings::ServerId;
use sqlx::{FromRow, Row, SqlitePool};

use crate::Label;

const KEY_LETTERS: usize = 6;

/// The servers of the connections after a given one. `reached` is the URL or the folder of the
/// first frame.
const NEW_SERVERS: &str = "SELECT c.*, (
        SELECT coalesce(
            f.head ->> 'url',
            iif(json_valid(CAST(f.raw AS TEXT)), CAST(f.raw AS TEXT) ->> 'cwd', NULL)
        )
        FROM frames f
        WHERE f.exchange_id = (SELECT min(id) FROM exchanges WHERE connection_id = c.id)
        AND (f.head IS NOT NULL OR f.kind = 'start') ORDER BY f.id LIMIT 1
    ) AS reached
    FROM connections c
    WHERE c.id IN (SELECT max(id) FROM connections WHERE id > ? GROUP BY server_key)";

/// What to show beside a server's name, by the server's key.
#[derive(Default)]
pub struct ServerPlaces(HashMap<String, String>);

impl ServerPlaces {
    /// A project's server always has one, since another project may have its like. Others only
    /// beside a namesake.
    pub fn of(&self, server_key: Option<&str>) -> Option<String> {
        self.0.get(server_key?).cloned()
    }
}

#[derive(Default)]
pub struct Namesakes {
    last_connection: i64,
    /// By client and name, then by key.
    servers: HashMap<(Option<String>, String), BTreeMap<String, ServerLocation>>,
    places: Arc<ServerPlaces>,
}

enum ServerLocation {
    Project(String),
    /// A client's own file, or the folder that a typed-in command ran in.
    Path(String),
    Url(String),
}

impl Namesakes {
    /// Reads only the connections that are new, so it is cheap enough for every page.
    pub async fn update(&mut self, pool: &SqlitePool) -> sqlx::Result<Arc<ServerPlaces>> {
        let rows = sqlx::query(NEW_SERVERS).bind(self.last_connection).fetch_all(pool).await?;
        for row in &rows {
            self.last_connection = self.last_connection.max(row.try_get("id")?);
            let Label { client, server, identity: Some(identity), .. } = Label::from_row(row)?
            else {
                continue;
            };
            // An imported frame may hold something other than text there.
            let reached = row.try_get("reached").unwrap_or_default();
            let location = ServerLocation::of(&identity, reached);
            self.servers.entry((client, server)).or_default().insert(identity.key(), location);
        }
        if !rows.is_empty() {
            self.places =
                Arc::new(ServerPlaces(self.servers.values().flat_map(places_among).collect()));
        }
        Ok(self.places.clone())
    }
}

impl ServerLocation {
    fn of(identity: &ServerId, reached: String) -> Self {
        match (identity, reached.split_once("://")) {
            (ServerId::Entry { project: Some(project), .. }, _) => Self::Project(project.clone()),
            (ServerId::Entry { file, .. }, _) => Self::Path(file.clone()),
            (ServerId::TypedIn { .. }, Some((_, address))) => Self::Url(address.to_owned()),
            (ServerId::TypedIn { .. }, None) => Self::Path(reached),
        }
    }

    /// From the shortest to the fullest.
    fn spellings(&self) -> Vec<&str> {
        match self {
            Self::Project(path) | Self::Path(path) => {
                let path = path.trim_end_matches(['/', '\\']);
                let endings =
                    path.rmatch_indices(['/', '\\']).map(|(separator, _)| &path[separator + 1..]);
                endings.chain([path]).collect()
            }
            Self::Url(address) => vec![address.split('/').next().unwrap_or(address), address],
        }
    }
}

fn places_among(namesakes: &BTreeMap<String, ServerLocation>) -> Vec<(String, String)> {
    let mut uses: HashMap<&str, usize> = HashMap::new();
    for location in namesakes.values() {
        let mut spellings = location.spellings();
        spellings.dedup();
        for spelling in spellings {
            *uses.entry(spelling).or_default() += 1;
        }
    }
    let mut places = Vec::new();
    for (key, location) in namesakes {
        if namesakes.len() == 1 && !matches!(location, ServerLocation::Project(_)) {
            continue;
        }
        let spellings = location.spellings();
        let is_its_own = |spelling: &str| !spelling.is_empty() && uses[spelling] == 1;
        let place = match spellings.iter().find(|spelling| is_its_own(spelling)) {
            Some(own) => (*own).to_owned(),
            None => {
                let short_key = &key[..key.floor_char_boundary(KEY_LETTERS)];
                format!("{} #{short_key}", spellings[0]).trim().to_owned()
            }
        };
        places.push((key.clone(), place));
    }
    places
}

#[cfg(test)]
mod tests {
    use super::*;

    fn places(locations: Vec<ServerLocation>) -> Vec<String> {
        let keys = ["aaaaaaaa", "bbbbbbbb", "cccccccc"].map(str::to_owned);
        places_among(&keys.into_iter().zip(locations).collect())
            .into_iter()
            .map(|(_, place)| place)
            .collect()
    }

    #[test]
    fn shows_as_much_of_a_folder_as_tells_it_apart() {
        let projects = ["/work/shop/api", "/work/blog/api", r"C:\work\site"];
        assert_eq!(
            places(projects.map(|path| ServerLocation::Project(path.into())).into()),
            ["shop/api", "blog/api", "site"]
        );
    }

    #[test]
    fn servers_at_one_address_are_told_apart_by_their_keys() {
        let addresses = ["a.test/mcp", "a.test/mcp", "b.test/mcp"];
        assert_eq!(
            places(addresses.map(|address| ServerLocation::Url(address.into())).into()),
            ["a.test #aaaaaa", "a.test #bbbbbb", "b.test"]
        );
    }

    #[test]
    fn a_server_without_a_namesake_shows_only_a_project() {
        assert_eq!(places(vec![ServerLocation::Project("/work/shop".into())]), ["shop"]);
        assert!(places(vec![ServerLocation::Path("/home/me/.claude.json".into())]).is_empty());
    }
}
