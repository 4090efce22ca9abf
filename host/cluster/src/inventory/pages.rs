//! The objects of a resource, a page at a time.

use std::time::Duration;

use kube::api::{ApiResource, DynamicObject, ListParams};
use kube::{Client, Resource};
use wasmit_admission::object::metadata;
use wasmit_document::Value;

use crate::gap::Gap;
use crate::object::with_type;

/// In seconds, between tries while the API server is too busy for a list or has yet to fill its cache.
const PAUSES: [u64; 5] = [1, 2, 4, 8, 16];

pub(crate) struct Pages {
    client: Client,
    resource: ApiResource,
    path: String,
    /// None after the last page.
    next: Option<ListParams>,
}

pub(crate) struct Page {
    /// They share the page's text, which lasts as long as any of them.
    pub objects: Vec<Value>,
    /// How many objects follow, if the API server says.
    pub remaining: Option<usize>,
}

impl Pages {
    /// Without a namespace, the objects of all of them.
    pub fn new(
        client: &Client,
        resource: &ApiResource,
        namespace: Option<&str>,
        parameters: ListParams,
    ) -> Self {
        Self {
            client: client.clone(),
            resource: resource.clone(),
            path: DynamicObject::url_path(resource, namespace),
            next: Some(parameters),
        }
    }

    /// None after the last page.
    pub async fn next(&mut self) -> Result<Option<Page>, Gap> {
        let Some(mut parameters) = self.next.take() else {
            return Ok(None);
        };
        let list = self.fetch(&mut parameters).await;
        let list = list.map_err(|error| Gap::new(&self.resource, &["list"], error))?;
        let token = metadata(&list, "continue");
        self.next = (!token.is_empty()).then(|| parameters.continue_token(token));
        let items = list.get("items").and_then(Value::as_list).into_iter();
        let items = items.flat_map(|items| items.iter());
        let remaining = list.at(&["metadata", "remainingItemCount"]);
        Ok(Some(Page {
            objects: items
                .map(|item| with_type(item.clone(), &self.resource))
                .collect(),
            remaining: remaining.and_then(|count| count.to_json().parse().ok()),
        }))
    }

    /// Every object that is left, all in memory.
    pub async fn collect(mut self) -> Result<Vec<Value>, Gap> {
        let mut objects = Vec::new();
        while let Some(page) = self.next().await? {
            objects.extend(page.objects);
        }
        Ok(objects)
    }

    /// A token expires when etcd compacts the version that the list began at, within minutes. The
    /// refusal holds a new one, which goes on from the same object at the current version.
    async fn fetch(&self, parameters: &mut ListParams) -> kube::Result<Value> {
        let mut text = self.request(parameters).await;
        if let Err(kube::Error::Api(status)) = &text
            && status.code == 410
            && let Some(token) = status.metadata.as_ref().and_then(|it| it.continue_.clone())
        {
            parameters.continue_token = Some(token);
            text = self.request(parameters).await;
        }
        Value::parse(&text?).map_err(|error| kube::Error::Service(error.into()))
    }

    async fn request(&self, parameters: &ListParams) -> kube::Result<String> {
        let mut pauses = PAUSES.iter();
        loop {
            let request = kube::core::Request::new(&self.path).list(parameters);
            let request = request.map_err(kube::Error::BuildRequest)?;
            match (self.client.request_text(request).await, pauses.next()) {
                (Err(kube::Error::Api(status)), Some(&seconds)) if status.code == 429 => {
                    tokio::time::sleep(Duration::from_secs(seconds)).await;
                }
                (result, _) => return result,
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use k8s_openapi::api::core::v1::Pod;
    use serde_json::json;
    use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
    use tokio::net::TcpListener;

    use super::*;

    /// A real token takes minutes to expire, so a script plays the API server. Each step is the
    /// token that it expects and its reply.
    async fn list_from(script: Vec<(&'static str, serde_json::Value)>) -> Result<Vec<Value>, Gap> {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let address = format!("http://{}", listener.local_addr().unwrap());
        let server = tokio::spawn(async move {
            for (token, body) in script {
                let mut stream = BufReader::new(listener.accept().await.unwrap().0);
                let mut head = String::new();
                while !head.ends_with("\r\n\r\n") {
                    assert_ne!(stream.read_line(&mut head).await.unwrap(), 0);
                }
                let sent = head
                    .split([' ', '&'])
                    .find_map(|it| it.strip_prefix("continue="));
                assert_eq!(sent.unwrap_or_default(), token);
                let code = body["code"].as_u64().unwrap_or(200);
                let reply = format!("HTTP/1.1 {code} -\r\nconnection: close\r\n\r\n{body}");
                stream.write_all(reply.as_bytes()).await.unwrap();
            }
        });
        let client = crate::client(kube::Config::new(address.parse().unwrap())).unwrap();
        let (pods, parameters) = (ApiResource::erase::<Pod>(&()), ListParams::default());
        let objects = Pages::new(&client, &pods, None, parameters.limit(1));
        let objects = objects.collect().await;
        server.await.unwrap();
        objects
    }

    fn page(name: &str, token: &str) -> serde_json::Value {
        json!({"metadata": {"continue": token}, "items": [{"metadata": {"name": name}}]})
    }

    fn expired(metadata: serde_json::Value) -> serde_json::Value {
        json!({"kind": "Status", "code": 410, "message": "too old", "metadata": metadata})
    }

    #[tokio::test]
    async fn a_list_outlasts_its_token_and_a_busy_server() {
        let objects = list_from(vec![
            ("", page("a", "old")),
            ("old", expired(json!({"continue": "new"}))),
            ("new", json!({"kind": "Status", "code": 429})),
            ("new", page("b", "")),
        ]);
        let objects = objects.await.unwrap();
        let names: Vec<_> = objects.iter().map(|it| metadata(it, "name")).collect();
        assert_eq!(names, ["a", "b"]);
    }

    #[tokio::test]
    async fn a_list_that_cannot_go_on_is_a_gap() {
        let objects = list_from(vec![("", page("a", "old")), ("old", expired(json!({})))]);
        let gap = objects.await.unwrap_err();
        assert_eq!(gap.to_string(), "cannot list pods: too old");
    }
}
