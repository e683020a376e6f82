<?php
// A stateless MCP server in the manner of the tutorials: php -S 127.0.0.1:8000 clock.php

function send_event(string $name, string $data): void
{
    header('Content-Type: text/event-stream');
    echo "event: $name\ndata: $data\n\n";
}

function answer($id, string $key, $value): void
{
    send_event('message', json_encode(['jsonrpc' => '2.0', 'id' => $id, $key => $value]));
}

function text(string $text): array
{
    return ['content' => [['type' => 'text', 'text' => $text]]];
}

if (parse_url($_SERVER['REQUEST_URI'], PHP_URL_PATH) !== '/mcp') {
    http_response_code(404);
    exit;
}
if ($_SERVER['REQUEST_METHOD'] === 'GET') {
    send_event('endpoint', '/mcp');
    exit;
}
$request = json_decode(file_get_contents('php://input'), true);
if (!isset($request['id'])) {
    http_response_code(202);
    exit;
}

$result = match (trim($request['method'] . ' ' . ($request['params']['name'] ?? ''))) {
    'initialize' => [
        'protocolVersion' => '2024-11-05',
        'capabilities' => ['tools' => new stdClass()],
        'serverInfo' => ['name' => 'php-clock', 'version' => '1.0'],
    ],
    'tools/list' => ['tools' => [
        ['name' => 'get_time', 'description' => '获取当前时间', 'inputSchema' => ['type' => 'object', 'properties' => new stdClass()]],
        ['name' => 'echo', 'description' => '回显消息', 'inputSchema' => [
            'type' => 'object',
            'properties' => ['message' => ['type' => 'string']],
            'required' => ['message'],
        ]],
    ]],
    'tools/call get_time' => text('当前时间：' . date('Y-m-d H:i:s')),
    'tools/call echo' => text('你说的是：' . ($request['params']['arguments']['message'] ?? '')),
    default => null,
};
if ($result === null) {
    answer($request['id'], 'error', ['code' => -32601, 'message' => '方法不存在']);
} else {
    answer($request['id'], 'result', $result);
}
